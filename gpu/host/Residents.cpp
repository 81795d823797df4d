#include "gpu/host/Residents.h"

#include "core/compute/RotatedRows.h"
#include "gpu/Lent.h"
#include "gpu/host/Passes.h"

namespace ts::gpu {

namespace {

const RotatedRows* rotatedViewOf(const Tensor& tensor) {
    return dynamic_cast<const RotatedRows*>(&tensor.unshaped());
}

} // namespace

/// The memory of the copies. It holds on to some that is free, so that a run of tensors does not allocate for each.
class Residents::Store {
public:
    explicit Store(const CudaOptions& options)
        : m_share(options.residentShare), m_mostSpare(64 * static_cast<std::size_t>(options.chunkElements)) {}

    /// Null if the copies would take more than their share.
    std::unique_ptr<Buffer> take(std::size_t bytes) {
        const std::lock_guard lock(m_mutex);
        if (const auto spare = m_spare.lower_bound(bytes); spare != m_spare.end()) {
            m_spareBytes -= spare->first;
            return std::move(m_spare.extract(spare).mapped());
        }
        std::size_t free = 0;
        std::size_t total = 0;
        check(cudaMemGetInfo(&free, &total), "ask for the free memory");
        if (static_cast<double>(m_allBytes - m_spareBytes + bytes) > m_share * static_cast<double>(free + m_allBytes))
            return nullptr;
        auto buffer = std::make_unique<Buffer>();
        buffer->reserve(bytes);
        m_allBytes += buffer->capacity();
        return buffer;
    }

    void giveBack(std::unique_ptr<Buffer> buffer) {
        const std::lock_guard lock(m_mutex);
        const std::size_t bytes = buffer->capacity();
        const auto added = m_spare.emplace(bytes, std::move(buffer));
        for (m_spareBytes += bytes; m_spareBytes > m_mostSpare;) {
            const auto dropped = bytes > m_mostSpare ? added : m_spare.begin();
            m_spareBytes -= dropped->first;
            m_allBytes -= dropped->first;
            m_spare.erase(dropped);
        }
    }

private:
    double m_share;
    std::size_t m_mostSpare;
    std::mutex m_mutex;
    std::multimap<std::size_t, std::unique_ptr<Buffer>> m_spare;
    std::size_t m_spareBytes = 0;
    std::size_t m_allBytes = 0;
};

struct Residents::Copy {
    Copy(std::shared_ptr<Store> owner, std::size_t bytes) : store(std::move(owner)), buffer(store->take(bytes)) {}
    Copy(const Copy&) = delete;
    Copy& operator=(const Copy&) = delete;
    ~Copy() {
        if (buffer)
            store->giveBack(std::move(buffer));
    }

    std::shared_ptr<Store> store;
    std::unique_ptr<Buffer> buffer;
    /// While it lives, no other tensor has its address.
    TensorPtr tensor;
    /// These two are guarded by the Residents' mutex.
    RotationPlan plan;
    std::shared_ptr<const Copy> rotated;
};

Residents::Residents(Device& device) : m_device(device), m_store(std::make_shared<Store>(device.options())) {}

std::shared_ptr<Residents::Copy> Residents::copyOf(const Tensor& tensor) const {
    const std::lock_guard lock(m_mutex);
    const auto found = m_copies.find(&tensor.unshaped());
    return found == m_copies.end() ? nullptr : found->second.lock();
}

bool Residents::has(const Tensor& tensor) const {
    const RotatedRows* view = rotatedViewOf(tensor);
    return copyOf(view ? *view->rows() : tensor) != nullptr;
}

Lease Residents::keep(const TensorPtr& tensor, const Control& control) {
    if (const RotatedRows* view = rotatedViewOf(*tensor))
        return keep(view->rows(), control);
    if (std::shared_ptr<Copy> known = copyOf(*tensor); known || tensor->count() == 0 || deviceTensorOf(*tensor))
        return known;
    const std::size_t size = sizeOf(tensor->type());
    std::shared_ptr<Copy> copy; // it must outlive the work that a cancel leaves in flight
    Pipeline pipeline(m_device);
    copy = std::make_shared<Copy>(m_store, tensor->count() * size);
    if (!copy->buffer)
        return nullptr;
    copy->tensor = tensor;
    pipeline.runOver(tensor->count(), pipeline.options().loneChunkElements(), 1, control,
                     [&](Slot& slot, Index first, Index count) {
                         pipeline.upload(slot, 0, *tensor, first, count, copy->buffer->data() + first * size);
                     });
    pipeline.wait();

    const std::lock_guard lock(m_mutex);
    std::erase_if(m_copies, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<Copy>& entry = m_copies[&tensor->unshaped()];
    if (std::shared_ptr<Copy> earlier = entry.lock())
        return earlier;
    entry = copy;
    return copy;
}

std::shared_ptr<const Residents::Copy> Residents::rotationOf(Copy& rows, const Rotation& rotation,
                                                             const Control& control) {
    if (const std::lock_guard lock(m_mutex); rows.rotated && rows.plan == rotation)
        return rows.rotated;
    else
        rows.rotated = nullptr;
    const Index count = rows.tensor->count();
    std::shared_ptr<Copy> copy;
    Pipeline pipeline(m_device);
    copy = std::make_shared<Copy>(m_store, count * sizeOf(rotation.resultType()));
    if (!copy->buffer)
        return nullptr;
    rotateOnGpu(pipeline, rotation, {*rows.tensor, rows.buffer->data()}, 0, count, copy->buffer->data(),
                cudaMemcpyDeviceToDevice, control);
    const std::lock_guard lock(m_mutex);
    rows.plan = static_cast<const RotationPlan&>(rotation);
    return rows.rotated = copy;
}

Input Residents::find(const Tensor& tensor, const Control& control) {
    if (const DeviceTensor* lent = deviceTensorOf(tensor); lent && lent->ordinal() == m_device.options().ordinal)
        return {tensor, lent->readyValues()};
    std::shared_ptr<const Copy> copy = copyOf(tensor);
    if (const RotatedRows* view = rotatedViewOf(tensor))
        if (const std::shared_ptr<Copy> rows = copyOf(*view->rows()))
            copy = rotationOf(*rows, view->rotation(), control.quiet());
    return {tensor, copy ? copy->buffer->data() : nullptr, copy};
}

} // namespace ts::gpu
