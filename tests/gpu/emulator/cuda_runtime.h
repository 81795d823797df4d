#pragma once

// Stands in for CUDA's header, so that gpu/ compiles unchanged with the host's compiler and runs on the emulated GPU of
// Emulator.h. It has only what gpu/ uses.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <functional>
#include <tuple>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming, modernize-avoid-c-arrays): CUDA's own names and types
#define CUDART_VERSION 13000
#define cudaStreamLegacy ts::emulator::legacyStream()
#define __global__
#define __device__
#define __grid_constant__
#define __launch_bounds__(...)
#define __shared__ static // blocks run one at a time

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

struct dim3 {
    dim3(unsigned extent = 1) noexcept : x(extent) {}
    unsigned x;
};

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorLaunchFailure };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
inline constexpr unsigned cudaStreamNonBlocking = 1;
using cudaStream_t = struct EmulatedStream*;

struct cudaDeviceProp {
    char name[256];
    std::size_t totalGlobalMem;
    std::size_t sharedMemPerBlockOptin;
    int major;
    int minor;
    int multiProcessorCount;
};

struct cudaLaunchConfig_t {
    dim3 gridDim;
    dim3 blockDim;
    std::size_t dynamicSmemBytes;
    cudaStream_t stream;
};

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMalloc(void** data, std::size_t bytes);
cudaError_t cudaMallocHost(void** data, std::size_t bytes);
cudaError_t cudaFree(void* data);
cudaError_t cudaFreeHost(void* data);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t stream);

namespace ts::emulator {
using KernelAddress = void (*)();
cudaStream_t legacyStream();
cudaError_t allowSharedMemory(KernelAddress kernel, int bytes);
cudaError_t queueKernel(KernelAddress kernel, const cudaLaunchConfig_t& config, std::function<void()> body);
/// Waits for the rest of the warp, and returns what the lane at this distance gave.
unsigned long long exchange(unsigned long long bits, int distance);
} // namespace ts::emulator

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute, int bytes) {
    return ts::emulator::allowSharedMemory(reinterpret_cast<ts::emulator::KernelAddress>(kernel), bytes);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
    static_assert(sizeof(std::tuple<Parameters...>) <= 4096, "a kernel's parameters are limited");
    return ts::emulator::queueKernel(
        reinterpret_cast<ts::emulator::KernelAddress>(kernel), *config,
        [kernel, copies = std::tuple<Parameters...>(arguments...)] { std::apply(kernel, copies); });
}

inline dim3 threadIdx;
inline dim3 blockIdx;
inline dim3 gridDim;

void __syncthreads();
void* dynamicSharedMemory();

template <class T> T __shfl_xor_sync(unsigned, T value, int distance) {
    unsigned long long bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    bits = ts::emulator::exchange(bits, distance);
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

// Threads give way only at barriers and shuffles, so these are atomic as they stand.
template <class T> T atomicAdd(T* place, T value) {
    return std::exchange(*place, *place + value);
}
template <class T> T atomicMax(T* place, T value) {
    return std::exchange(*place, T{std::max(*place, value)});
}

inline float __fmul_rn(float a, float b) {
    return a * b;
}
inline double __dmul_rn(double a, double b) {
    return a * b;
}
// NOLINTEND(readability-identifier-naming, modernize-avoid-c-arrays)
