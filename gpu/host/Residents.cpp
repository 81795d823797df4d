#include "gpu/host/Residents.h"

namespace ts::gpu {

Residents::Copies Residents::hold(const std::array<TensorPtr, 2>& tensors, bool mayUpload, Pipeline& pipeline,
                                  const Control& control) {
    const std::lock_guard lock(m_mutex);
    Copies copies;
    double missing = 0;
    for (std::size_t side = 0; side < tensors.size() && tensors[side]; ++side) {
        for (std::size_t kept = 0; kept < m_tensors.size(); ++kept)
            if (m_tensors[kept].lock() == tensors[side])
                copies[side] = m_copies[kept];
        if (!copies[side])
            missing += static_cast<double>(tensors[side]->count()) * static_cast<double>(sizeOf(tensors[side]->type()));
    }
    if (missing == 0)
        return copies;
    if (!mayUpload)
        return {};

    m_tensors = {};
    m_copies = {};
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "ask for the free memory");
    if (missing > pipeline.options().residentShare * static_cast<double>(free))
        return {};
    for (std::size_t side = 0; side < tensors.size() && tensors[side]; ++side) {
        if (copies[side])
            continue;
        const Tensor& tensor = *tensors[side];
        const auto copy = std::make_shared<Buffer>();
        copy->reserve(tensor.count() * sizeOf(tensor.type()));
        pipeline.runOver(
            tensor.count(), 1, control.part(0.5 * static_cast<double>(side), 0.5 * static_cast<double>(side + 1)),
            [&](Slot& slot, Index first, Index count) {
                pipeline.upload(slot, 0, tensor, first, count, copy->data() + first * sizeOf(tensor.type()));
            });
        copies[side] = copy;
    }
    m_tensors = {tensors[0], tensors[1]};
    return m_copies = copies;
}

} // namespace ts::gpu
