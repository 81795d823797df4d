// The emulated GPU's memory, streams and launches.
#include "tests/gpu/emulator/Emulator.h"

#include <cuda_runtime.h>

#include <cstdio>
#include <list>
#include <map>
#include <mutex>
#include <span>
#include <vector>

struct EmulatedStream {
    int gpu = 0;
    std::vector<std::function<void()>> queued;

    void finish() {
        for (const std::function<void()>& step : std::exchange(queued, {}))
            step();
    }
};

namespace ts::emulator {
namespace {

constexpr std::size_t memorySize = std::size_t{1} << 30;
constexpr std::size_t mostSharedBytes = 64 << 10;
constexpr std::size_t guardBytes = 256;

struct Allocation {
    std::vector<unsigned char> bytes;
    bool onDevice;
};

std::mutex mutex;
std::map<const void*, Allocation> allocations;
std::list<EmulatedStream> streams;
std::map<int, EmulatedStream> legacyStreams;
thread_local int currentGpu = 0;
std::map<KernelAddress, std::size_t> sharedAllowances;

bool isOnDevice(const void* data, std::size_t bytes) {
    const auto after = allocations.upper_bound(data);
    if (after == allocations.begin() || !std::prev(after)->second.onDevice)
        return false;
    const std::vector<unsigned char>& block = std::prev(after)->second.bytes;
    return std::less_equal<const void*>()(static_cast<const unsigned char*>(data) + bytes,
                                          block.data() + block.size() - guardBytes);
}

cudaError_t allocate(void** data, std::size_t bytes, bool onDevice) {
    const std::lock_guard lock(mutex);
    if (++machine().allocations == machine().failingAllocation || machine().bytesInUse + bytes > memorySize)
        return cudaErrorMemoryAllocation;
    Allocation allocation{std::vector<unsigned char>(bytes + guardBytes, 0xFF), onDevice};
    *data = allocation.bytes.data();
    allocations.emplace(*data, std::move(allocation));
    machine().bytesInUse += bytes;
    return cudaSuccess;
}

cudaError_t release(void* data, bool onDevice) {
    const std::lock_guard lock(mutex);
    std::ranges::for_each(streams, &EmulatedStream::finish);
    const auto found = allocations.find(data);
    if (found == allocations.end() || found->second.onDevice != onDevice ||
        std::ranges::count(std::span(found->second.bytes).last(guardBytes), 0xFF) != guardBytes) {
        std::fputs("emulator: a wrong free, or a write past the end of an allocation\n", stderr);
        std::abort();
    }
    machine().bytesInUse -= found->second.bytes.size() - guardBytes;
    allocations.erase(found);
    return cudaSuccess;
}

} // namespace

Machine& machine() {
    static Machine only;
    return only;
}

cudaStream_t legacyStream() {
    const std::lock_guard lock(mutex);
    return &legacyStreams.try_emplace(currentGpu, EmulatedStream{currentGpu}).first->second;
}

std::shared_ptr<const void> foreignMemory(const std::string& bytes, int gpu) {
    void* data = nullptr;
    allocate(&data, bytes.size(), true);
    const std::lock_guard lock(mutex);
    EmulatedStream& stream = legacyStreams.try_emplace(gpu, EmulatedStream{gpu}).first->second;
    stream.queued.emplace_back([data, bytes] { std::ranges::copy(bytes, static_cast<char*>(data)); });
    return {data, [&stream](void* ended) {
                cudaStreamSynchronize(&stream);
                release(ended, true);
            }};
}

cudaError_t allowSharedMemory(KernelAddress kernel, int bytes) {
    const std::lock_guard lock(mutex);
    if (static_cast<std::size_t>(bytes) > mostSharedBytes)
        return cudaErrorInvalidValue;
    sharedAllowances[kernel] = bytes;
    return cudaSuccess;
}

cudaError_t queueKernel(KernelAddress kernel, const cudaLaunchConfig_t& config, std::function<void()> body) {
    const std::lock_guard lock(mutex);
    const long number = ++machine().launches;
    const unsigned threads = config.blockDim.x;
    const unsigned blocks = config.gridDim.x;
    if (number == machine().refusedLaunch || config.stream->gpu != currentGpu || threads == 0 || threads > 1024 ||
        threads % 32 != 0 || blocks == 0 || blocks >= 1U << 31U ||
        config.dynamicSmemBytes > std::max<std::size_t>(sharedAllowances[kernel], 48 << 10))
        return cudaErrorInvalidValue;
    machine().gpuUsed = currentGpu;
    config.stream->queued.emplace_back([=, body = std::move(body)] {
        bool& faulted = machine().faulted;
        faulted = faulted || number == machine().faultingLaunch;
        gridDim.x = blocks;
        for (unsigned turn = 0; turn < blocks && !faulted && number != machine().lostLaunch; ++turn) {
            blockIdx.x = machine().backwards ? blocks - 1 - turn : turn;
            faulted = !runBlock(threads, config.dynamicSmemBytes, body);
        }
    });
    return cudaSuccess;
}

} // namespace ts::emulator

using namespace ts::emulator;

const char* cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "out of memory"
           : error == cudaErrorLaunchFailure  ? "unspecified launch failure"
                                              : "invalid argument";
}

cudaError_t cudaDriverGetVersion(int* version) {
    ++machine().driverCalls;
    *version = machine().driverVersion;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
    *count = machine().gpus;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    currentGpu = device;
    return device < machine().gpus ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
    *properties = {"emulated GPU", memorySize, mostSharedBytes, 7, 5, 1};
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    const std::lock_guard lock(mutex);
    *free = (*total = memorySize) - machine().bytesInUse;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
    return allocate(data, bytes, true);
}
cudaError_t cudaMallocHost(void** data, std::size_t bytes) {
    return allocate(data, bytes, false);
}
cudaError_t cudaFree(void* data) {
    return release(data, true);
}
cudaError_t cudaFreeHost(void* data) {
    return release(data, false);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
    const std::lock_guard lock(mutex);
    *stream = &streams.emplace_back(EmulatedStream{currentGpu});
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    const std::lock_guard lock(mutex);
    stream->finish();
    streams.remove_if([stream](const EmulatedStream& other) { return &other == stream; });
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    const std::lock_guard lock(mutex);
    ++machine().waits;
    stream->finish();
    return machine().faulted ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    const std::lock_guard lock(mutex);
    if (isOnDevice(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
        isOnDevice(from, bytes) != (kind != cudaMemcpyHostToDevice))
        return cudaErrorInvalidValue;
    machine().bytesUploaded += kind == cudaMemcpyHostToDevice ? bytes : 0;
    machine().bytesDownloaded += kind == cudaMemcpyDeviceToHost ? bytes : 0;
    const bool isSpoilt = kind == cudaMemcpyDeviceToHost && ++machine().downloads == machine().spoiltDownload;
    stream->queued.emplace_back([=] { isSpoilt ? std::memset(to, 0xFF, bytes) : std::memcpy(to, from, bytes); });
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t stream) {
    const std::lock_guard lock(mutex);
    if (!isOnDevice(data, bytes))
        return cudaErrorInvalidValue;
    stream->queued.emplace_back([=] { std::memset(data, value, bytes); });
    return cudaSuccess;
}
