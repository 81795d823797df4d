#pragma once

#include "gpu/Cuda.h"
#include "gpu/host/Memory.h"

#include <mutex>

namespace ts::gpu {

/// A stream with the buffers of one chunk in flight.
struct Slot {
    Slot() = default;
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

    int number = 0;
    Queue queue;
    /// For each side of a pair.
    std::array<Buffer, 2> pinned{Buffer(Buffer::Place::Pinned), Buffer(Buffer::Place::Pinned)};
    std::array<Buffer, 2> input;
    std::array<Buffer, 2> work;
};

/// The GPU in use. It keeps the slots of finished calls for later ones, as pinning memory is slow.
class Device {
public:
    explicit Device(CudaOptions options);

    const CudaOptions& options() const { return m_options; }
    const std::string& name() const { return m_name; }

private:
    friend class Pipeline;
    using Slots = std::array<Slot, 2>;

    std::unique_ptr<Slots> takeSlots();
    void giveBack(std::unique_ptr<Slots> slots);

    CudaOptions m_options;
    std::string m_name;
    Queue m_limits;
    std::mutex m_mutex;
    std::vector<std::unique_ptr<Slots>> m_idle;
};

/// One call's two slots: while the GPU works on a chunk in one, the next is read into the other.
class Pipeline {
public:
    explicit Pipeline(Device& device) : m_device(device), m_slots(device.takeSlots()) {}
    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;
    ~Pipeline();

    const CudaOptions& options() const { return m_device.options(); }
    const Queue& queue() const { return (*m_slots)[0].queue; }
    cudaStream_t stream() const { return queue().stream; }

    /// Calls `queueWork` for each chunk with a slot that is free, and returns when all the work is done.
    void run(Index chunks, const Control& control, const std::function<void(Slot&, Index chunk)>& queueWork);
    /// The same for the chunks of `count` elements, each a multiple of `unit`.
    void runOver(Index count, Index unit, const Control& control,
                 const std::function<void(Slot&, Index first, Index count)>& queueWork);

    /// Each reads into the slot's pinned memory and queues the copy: to `to`, or else to the slot's input.
    DeviceValues upload(Slot& slot, std::size_t side, const Tensor& tensor, Index first, Index count,
                        std::byte* to = nullptr) const;
    DeviceValues upload(Slot& slot, std::size_t side, const Tensor& tensor, const Box& box) const;
    static DeviceValues upload(Slot& slot, Values values);

private:
    Device& m_device;
    std::unique_ptr<Device::Slots> m_slots;
};

/// What the blocks of a reducing kernel merge into. Each slot has its own, as the two run side by side.
template <class T> class Partials {
public:
    explicit Partials(const Pipeline& pipeline)
        : m_blocks(pipeline.queue().blocks), m_array(std::vector<T>(2 * m_blocks), pipeline.stream()) {}

    T* of(const Slot& slot) const { return m_array.from(slot.number * m_blocks); }

    T total() const {
        T sum;
        for (const T& partial : m_array.read())
            sum.merge(partial);
        return sum;
    }

private:
    std::size_t m_blocks;
    DeviceArray<T> m_array;
};

} // namespace ts::gpu
