#pragma once

#include "gpu/Cuda.h"
#include "gpu/host/Memory.h"

#include <mutex>
#include <span>

namespace ts::gpu {

/// A stream with the buffers of one chunk in flight.
struct Slot {
    Slot() = default;
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

    std::size_t number = 0;
    Queue queue;
    /// For each side of a pair.
    std::array<Buffer, 2> pinned{Buffer(Buffer::Place::Pinned), Buffer(Buffer::Place::Pinned)};
    std::array<Buffer, 2> input;
    std::array<Buffer, 2> work;
    /// Whether anything has been queued since the stream was last waited for, and whether that uses host memory which
    /// the next chunk would use too.
    bool isBusy = false;
    bool usesHostMemory = false;
};

/// The GPU in use. It keeps the memory of finished calls for later ones.
class Device {
public:
    explicit Device(CudaOptions options);

    const CudaOptions& options() const { return m_options; }
    const std::string& name() const { return m_name; }

private:
    friend class Pipeline;
    struct Workspace {
        std::array<Slot, 2> slots;
        Arena onDevice{Buffer::Place::Device};
        Arena pinned{Buffer::Place::Pinned};
    };

    /// Makes it the calling thread's GPU.
    void enter() const;
    std::unique_ptr<Workspace> takeWorkspace();
    void giveBack(std::unique_ptr<Workspace> workspace);

    CudaOptions m_options;
    std::string m_name;
    Queue m_limits;
    std::mutex m_mutex;
    std::vector<std::unique_ptr<Workspace>> m_idle;
};

/// A tensor that a pass reads.
struct Input {
    const Tensor& tensor;
    /// Its row-major values, if they are on the device.
    const std::byte* data = nullptr;
    Lease lease;

    /// Whether kernels can stream it where it lies.
    bool isInPlace() const { return data && reinterpret_cast<std::uintptr_t>(data) % 16 == 0; }
};

/// One call's two slots: while the GPU works on a chunk in one, the next is read into the other. The call's tables and
/// results pass through the first slot's stream, and last as long as this does.
class Pipeline {
public:
    explicit Pipeline(Device& device) : m_device(device), m_workspace(device.takeWorkspace()) {}
    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;
    ~Pipeline();

    const CudaOptions& options() const { return m_device.options(); }
    const Queue& queue() const { return m_workspace->slots[0].queue; }
    /// The elements of a chunk. It is larger if it needs no buffer of its size.
    Index chunkElements(bool isInPlace) const { return options().chunkElements * (isInPlace ? 8 : 1); }

    /// Each gives device memory.
    template <class T> std::span<T> room(std::size_t count) { return taken<T>(m_workspace->onDevice, count); }
    template <class T> std::span<T> zeros(std::size_t count) {
        const std::span<T> array = room<T>(count);
        if (count > 0)
            queueClearing(array.data(), array.size_bytes(), firstStream());
        return array;
    }
    template <class T> std::span<T> table(const std::vector<T>& values) {
        const std::span<T> array = room<T>(values.size());
        const std::span<T> staged = pinned<T>(values.size());
        std::ranges::copy(values, staged.begin());
        if (!values.empty())
            queueCopy(array.data(), staged.data(), array.size_bytes(), cudaMemcpyHostToDevice, firstStream());
        return array;
    }
    template <class T> std::span<T> pinned(std::size_t count) { return taken<T>(m_workspace->pinned, count); }

    /// A copy in host memory of what the chunks have left in an array. It is there after wait().
    template <class T> std::span<const T> fetch(std::span<T> array) {
        const std::span<T> copy = pinned<T>(array.size());
        if (!array.empty())
            queueCopy(copy.data(), array.data(), array.size_bytes(), cudaMemcpyDeviceToHost, firstStream());
        return copy;
    }
    void wait();

    /// Calls `queueWork` for each chunk with a slot whose host memory is free. Work may still be in flight after it.
    void run(Index chunks, const Control& control, const std::function<void(Slot&, Index chunk)>& queueWork);
    /// The same for the chunks of `count` elements, each of about `size` and a multiple of `unit`.
    void runOver(Index count, Index size, Index unit, const Control& control,
                 const std::function<void(Slot&, Index first, Index count)>& queueWork);

    /// The values where they lie, if kernels can stream them there; else it queues a copy to the slot's input.
    DeviceValues valuesOf(Slot& slot, std::size_t side, const Input& input, Index first, Index count) const;
    /// Each reads into the slot's pinned memory and queues the copy: to `to`, or else to the slot's input.
    DeviceValues upload(Slot& slot, std::size_t side, const Tensor& tensor, Index first, Index count,
                        std::byte* to = nullptr) const;
    DeviceValues upload(Slot& slot, std::size_t side, const Tensor& tensor, const Box& box) const;

private:
    /// An empty one is null.
    template <class T> static std::span<T> taken(Arena& arena, std::size_t count) {
        return {count == 0 ? nullptr : reinterpret_cast<T*>(arena.take(count * sizeof(T))), count};
    }
    cudaStream_t firstStream();
    void readPieces(Index count, const std::function<void(Index)>& read) const;

    Device& m_device;
    std::unique_ptr<Device::Workspace> m_workspace;
};

/// Null stays null.
template <class T> T* from(std::span<T> array, std::size_t index) {
    return array.empty() ? nullptr : array.data() + index;
}

/// What the blocks of a reducing kernel merge into. Each slot has its own, as the two run side by side.
template <class T> class Partials {
public:
    explicit Partials(Pipeline& pipeline)
        : m_array(pipeline.table(std::vector<T>(2 * static_cast<std::size_t>(pipeline.queue().blocks)))) {}

    T* of(const Slot& slot) const { return from(m_array, slot.number * m_array.size() / 2); }
    void fetch(Pipeline& pipeline) { m_fetched = pipeline.fetch(m_array); }

    /// Once it has been fetched and waited for.
    T total() const {
        T sum;
        for (const T& partial : m_fetched)
            sum.merge(partial);
        return sum;
    }

private:
    std::span<T> m_array;
    std::span<const T> m_fetched;
};

} // namespace ts::gpu
