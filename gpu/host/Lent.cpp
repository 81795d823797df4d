#include "gpu/Lent.h"
#include "gpu/host/Memory.h"

#include <map>
#include <mutex>

namespace ts::gpu {
namespace {

void selectGpu(int ordinal) {
    check(cudaSetDevice(ordinal), "choose a GPU");
}

class LentTensor final : public DeviceTensor {
public:
    LentTensor(DType type, Shape shape, const void* values, int ordinal, std::shared_ptr<const void> owner)
        : DeviceTensor(type, std::move(shape)), m_values(static_cast<const std::byte*>(values)), m_ordinal(ordinal),
          m_owner(std::move(owner)) {}

    /// Each read waits for the device.
    bool isScattered() const override { return true; }
    int ordinal() const override { return m_ordinal; }

    const std::byte* readyValues() const override {
        selectGpu(m_ordinal);
        waitFor(cudaStreamLegacy);
        return m_values;
    }

    BackendPtr backend(const CudaOptions& options) const override {
        CudaOptions own = options;
        own.ordinal = m_ordinal;
        return sharedBackend(own);
    }

    void readRange(Index first, Index count, std::byte* out) const override {
        selectGpu(m_ordinal);
        queueCopy(out, m_values + first * sizeOf(type()), count * sizeOf(type()), cudaMemcpyDeviceToHost,
                  cudaStreamLegacy);
        waitFor(cudaStreamLegacy);
    }

    /// The stretch that holds a box is read in one copy, unless that would waste more than a copy for each run costs.
    void readBox(const Box& box, std::byte* out) const override {
        constexpr Index worthOneCopy = 1 << 15;
        if (box.count() == 0)
            return;
        const Shape strides = rowMajorStrides(shape());
        Index span = 1;
        std::size_t outermost = 0;
        for (std::size_t axis = strides.size(); axis-- > 0;) {
            span += (box.extent[axis] - 1) * strides[axis];
            outermost = box.extent[axis] > 1 ? axis : outermost;
        }
        const std::size_t size = sizeOf(type());
        if (span == box.count())
            return readRange(flatIndexOf(box.start, shape()), span, out);
        if (span <= std::min(Index{1} << 22, box.count() + box.extent[outermost] * worthOneCopy)) {
            std::vector<std::byte> stretch(span * size);
            readRange(flatIndexOf(box.start, shape()), span, stretch.data());
            return copyStrided(stretch.data(), strides, out, rowMajorStrides(box.extent), box.extent, size);
        }
        Box first = box;
        Box second = box;
        first.extent[outermost] /= 2;
        second.start[outermost] += first.extent[outermost];
        second.extent[outermost] -= first.extent[outermost];
        readBox(first, out);
        readBox(second, out + first.count() * size);
    }

private:
    const std::byte* m_values;
    int m_ordinal;
    std::shared_ptr<const void> m_owner;
};

} // namespace

TensorPtr lentTensor(DType type, Shape shape, const void* values, int ordinal, std::shared_ptr<const void> owner) try {
    if (ordinal < 0 || ordinal >= countGpus())
        return nullptr;
    return std::make_shared<LentTensor>(type, std::move(shape), values, ordinal, std::move(owner));
} catch (const NoGpu&) {
    return nullptr;
}

BackendPtr sharedBackend(const CudaOptions& options) {
    static std::mutex mutex;
    // They are never freed, as the driver may have gone by the time that the process ends.
    static auto& backends = *new std::map<int, BackendPtr>;
    // Making one starts no parallel work, during which this thread could come here again.
    const std::lock_guard lock(mutex);
    BackendPtr& backend = backends[options.ordinal];
    if (!backend) {
        CudaOptions own = options;
        own.select = selectGpu;
        backend = cudaBackend(own);
    }
    return backend;
}

} // namespace ts::gpu
