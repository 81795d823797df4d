#include "gpu/host/Pipeline.h"

#include "core/compute/Chunks.h"

#include <numeric>
#include <utility>

namespace ts::gpu {
namespace {

DeviceValues send(Slot& slot, std::size_t side, DType type, Index count, std::byte* to = nullptr) {
    const std::size_t bytes = count * sizeOf(type);
    slot.usesHostMemory = true;
    to = to ? to : slot.input[side].reserve(bytes);
    queueCopy(to, slot.pinned[side].data(), bytes, cudaMemcpyHostToDevice, slot.queue.stream);
    return {to, type, count};
}

void settle(Slot& slot) {
    slot.usesHostMemory = false;
    if (std::exchange(slot.isBusy, false))
        waitFor(slot.queue.stream);
}

void nothingToMerge() {}

} // namespace

Slot::~Slot() {
    if (queue.stream)
        std::ignore = cudaStreamDestroy(queue.stream);
}

Device::Device(CudaOptions options) : m_options(std::move(options)) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, m_options.ordinal), "ask about the GPU");
    m_name = static_cast<const char*>(properties.name);
    // Four divides evenly into the one, two or four blocks that a multiprocessor holds, so no wave is left part empty.
    // Kernels have up to 2 KiB of static shared memory beside the dynamic.
    m_limits = {.blocks = 4 * properties.multiProcessorCount, .sharedBytes = properties.sharedMemPerBlockOptin - 2048};
}

void Device::enter() const {
    if (m_options.select)
        m_options.select(m_options.ordinal);
}

std::unique_ptr<Device::Workspace> Device::takeWorkspace() {
    enter();
    if (const std::lock_guard lock(m_mutex); !m_idle.empty()) {
        std::unique_ptr<Workspace> workspace = std::move(m_idle.back());
        m_idle.pop_back();
        return workspace;
    }
    auto workspace = std::make_unique<Workspace>();
    for (std::size_t number = 0; Slot & slot : workspace->slots) {
        slot.number = number++;
        slot.queue = m_limits;
        check(cudaStreamCreateWithFlags(&slot.queue.stream, cudaStreamNonBlocking), "create a stream");
    }
    return workspace;
}

void Device::giveBack(std::unique_ptr<Workspace> workspace) {
    const std::lock_guard lock(m_mutex);
    m_idle.push_back(std::move(workspace));
}

Pipeline::~Pipeline() {
    for (Slot& slot : m_workspace->slots) { // an exception may have left work in flight
        slot.usesHostMemory = false;
        if (std::exchange(slot.isBusy, false))
            std::ignore = cudaStreamSynchronize(slot.queue.stream);
    }
    m_workspace->onDevice.reset();
    m_workspace->pinned.reset();
    m_device.giveBack(std::move(m_workspace));
}

cudaStream_t Pipeline::firstStream() {
    auto& [first, second] = m_workspace->slots;
    settle(second);
    first.isBusy = true;
    return first.queue.stream;
}

void Pipeline::wait() {
    std::ranges::for_each(m_workspace->slots, settle);
}

void Pipeline::run(Index chunks, const Control& control, const std::function<void(Slot&, Index)>& queueWork) {
    // A chunk may need what is in flight in the other stream, such as the tables.
    settle(m_workspace->slots[1]);
    if (chunks > 1)
        settle(m_workspace->slots[0]);
    for (Index chunk = 0; chunk < chunks; ++chunk) {
        control.check();
        Slot& slot = m_workspace->slots[chunk % 2];
        if (slot.usesHostMemory)
            settle(slot);
        slot.isBusy = true;
        queueWork(slot, chunk);
        control.report(static_cast<double>(chunk + 1) / static_cast<double>(chunks));
    }
}

void Pipeline::runOver(Index count, Index size, Index unit, const Control& control,
                       const std::function<void(Slot&, Index, Index)>& queueWork) {
    if (const Index aligned = std::lcm<Index>(unit, 16); aligned <= size)
        unit = aligned;
    size = std::max<Index>(size / unit, 1) * unit;
    run(divideUp(count, size), control,
        [&](Slot& slot, Index chunk) { queueWork(slot, chunk * size, std::min(size, count - chunk * size)); });
}

DeviceValues Pipeline::valuesOf(Slot& slot, std::size_t side, const Input& input, Index first, Index count) const {
    if (!input.data)
        return upload(slot, side, input.tensor, first, count);
    const DType type = input.tensor.type();
    const Input part{input.tensor, input.data + first * sizeOf(type)};
    if (part.isInPlace())
        return {part.data, type, count};
    std::byte* const aligned = slot.input[side].reserve(count * sizeOf(type));
    queueCopy(aligned, part.data, count * sizeOf(type), cudaMemcpyDeviceToDevice, slot.queue.stream);
    return {aligned, type, count};
}

void Pipeline::readPieces(Index count, const std::function<void(Index)>& read) const {
    options().scheduler(count, [&](Index piece) -> std::function<void()> {
        read(piece);
        return nothingToMerge;
    });
    m_device.enter(); // the thread may have read from another GPU, or worked for one, in the meantime
}

DeviceValues Pipeline::upload(Slot& slot, std::size_t side, const Tensor& tensor, Index first, Index count,
                              std::byte* to) const {
    const std::size_t size = sizeOf(tensor.type());
    std::byte* const staged = slot.pinned[side].reserve(count * size);
    readPieces(divideUp(count, pieceElements), [&](Index piece) {
        const Index done = piece * pieceElements;
        tensor.readRange(first + done, std::min(pieceElements, count - done), staged + done * size);
    });
    return send(slot, side, tensor.type(), count, to);
}

DeviceValues Pipeline::upload(Slot& slot, std::size_t side, const Tensor& tensor, const Box& box) const {
    const std::size_t size = sizeOf(tensor.type());
    std::byte* const staged = slot.pinned[side].reserve(box.count() * size);
    const Tiling pieces(box, pieceElements);
    readPieces(pieces.count(),
               [&](Index piece) { tensor.readBox(pieces[piece], staged + cellsBefore(pieces[piece], box) * size); });
    return send(slot, side, tensor.type(), box.count());
}

} // namespace ts::gpu
