#include "gpu/host/Pipeline.h"

#include "core/compute/Chunks.h"

#include <cstring>

namespace ts::gpu {
namespace {

DeviceValues send(Slot& slot, std::size_t side, DType type, Index count, std::byte* to = nullptr) {
    const std::size_t bytes = count * sizeOf(type);
    to = to ? to : slot.input[side].reserve(bytes);
    check(cudaMemcpyAsync(to, slot.pinned[side].data(), bytes, cudaMemcpyHostToDevice, slot.queue.stream),
          "copy to the GPU");
    return {to, type, count};
}

void nothingToMerge() {}

} // namespace

Slot::~Slot() {
    if (queue.stream)
        std::ignore = cudaStreamDestroy(queue.stream);
}

Device::Device(CudaOptions options) : m_options(std::move(options)) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0), "ask about the GPU");
    m_name = static_cast<const char*>(properties.name);
    // Twelve divides evenly into the one to four blocks that a multiprocessor holds, so no wave is left part empty.
    m_limits = {.blocks = 12 * properties.multiProcessorCount, .sharedBytes = properties.sharedMemPerBlockOptin};
}

std::unique_ptr<Device::Slots> Device::takeSlots() {
    if (const std::lock_guard lock(m_mutex); !m_idle.empty()) {
        std::unique_ptr<Slots> slots = std::move(m_idle.back());
        m_idle.pop_back();
        return slots;
    }
    auto slots = std::make_unique<Slots>();
    for (int number = 0; Slot & slot : *slots) {
        slot.number = number++;
        slot.queue = m_limits;
        check(cudaStreamCreateWithFlags(&slot.queue.stream, cudaStreamNonBlocking), "create a stream");
    }
    return slots;
}

void Device::giveBack(std::unique_ptr<Slots> slots) {
    const std::lock_guard lock(m_mutex);
    m_idle.push_back(std::move(slots));
}

Pipeline::~Pipeline() {
    for (const Slot& slot : *m_slots) // an exception may have left work in flight
        std::ignore = cudaStreamSynchronize(slot.queue.stream);
    m_device.giveBack(std::move(m_slots));
}

void Pipeline::run(Index chunks, const Control& control, const std::function<void(Slot&, Index)>& queueWork) {
    for (Index chunk = 0; chunk < chunks; ++chunk) {
        control.check();
        Slot& slot = (*m_slots)[chunk % 2];
        waitFor(slot.queue.stream);
        queueWork(slot, chunk);
        control.report(static_cast<double>(chunk + 1) / static_cast<double>(chunks));
    }
    for (const Slot& slot : *m_slots)
        waitFor(slot.queue.stream);
}

void Pipeline::runOver(Index count, Index unit, const Control& control,
                       const std::function<void(Slot&, Index, Index)>& queueWork) {
    const Index size = std::max<Index>(options().chunkElements / unit, 1) * unit;
    run(divideUp(count, size), control,
        [&](Slot& slot, Index chunk) { queueWork(slot, chunk * size, std::min(size, count - chunk * size)); });
}

DeviceValues Pipeline::upload(Slot& slot, std::size_t side, const Tensor& tensor, Index first, Index count,
                              std::byte* to) const {
    const std::size_t size = sizeOf(tensor.type());
    std::byte* pinned = slot.pinned[side].reserve(count * size);
    options().scheduler(divideUp(count, pieceElements), [&](Index piece) -> std::function<void()> {
        const Index done = piece * pieceElements;
        tensor.readRange(first + done, std::min(pieceElements, count - done), pinned + done * size);
        return nothingToMerge;
    });
    return send(slot, side, tensor.type(), count, to);
}

DeviceValues Pipeline::upload(Slot& slot, std::size_t side, const Tensor& tensor, const Box& box) const {
    const std::size_t size = sizeOf(tensor.type());
    std::byte* pinned = slot.pinned[side].reserve(box.count() * size);
    const Tiling pieces(box, pieceElements);
    options().scheduler(pieces.count(), [&](Index piece) -> std::function<void()> {
        tensor.readBox(pieces[piece], pinned + cellsBefore(pieces[piece], box) * size);
        return nothingToMerge;
    });
    return send(slot, side, tensor.type(), box.count());
}

DeviceValues Pipeline::upload(Slot& slot, Values values) {
    const std::size_t bytes = values.count * sizeOf(values.type);
    std::memcpy(slot.pinned[0].reserve(bytes), values.data, bytes);
    return send(slot, 0, values.type, static_cast<Index>(values.count));
}

} // namespace ts::gpu
