#pragma once

// The few CUDA primitives that the kernels use are those that tests/gpu/emulator supplies.

#include "gpu/kernels/Launch.h"

#include <cuda_fp16.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <typeinfo>

namespace ts::gpu {

inline constexpr int blockThreads = 256;
inline constexpr int warpThreads = 32;
inline constexpr unsigned allLanes = ~0U;

template <auto kernel> struct KernelName {};
template <auto kernel> KernelUse useOf(typeid(KernelName<kernel>).name());

template <auto kernel, class... Arguments>
void launch(const Queue& queue, Index blocks, std::size_t sharedBytes, const Arguments&... arguments) {
    useOf<kernel>.hasRun = true;
    // Static and dynamic together may have 48 KiB without asking.
    if (sharedBytes > 46 << 10) // always the same value, as other threads may be launching this kernel
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   static_cast<int>(queue.sharedBytes)),
              "ask for shared memory");
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(std::max<Index>(blocks, 1)));
    config.blockDim = dim3(blockThreads);
    config.dynamicSmemBytes = sharedBytes;
    config.stream = queue.stream;
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

/// Calls `visit` with a float or a double.
template <class Visit> void withReal(Precision precision, Visit visit) {
    precision == Precision::Single ? visit(0.0F) : visit(0.0);
}

/// For a kernel whose threads stride over `items`.
inline Index blocksFor(const Queue& queue, Index items) {
    return std::min<Index>(divideUp(items, blockThreads), queue.blocks);
}

__device__ inline unsigned threadInGrid() {
    return blockIdx.x * blockThreads + threadIdx.x;
}
__device__ inline unsigned threadsInGrid() {
    return gridDim.x * blockThreads;
}

#ifdef __CUDACC__
__device__ inline void* dynamicSharedMemory() {
    extern __shared__ uint4 memory[];
    return memory;
}
#endif

template <class To, class From> __device__ To bitsAs(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

template <class Real> using BitsOf = std::conditional_t<sizeof(Real) == 4, unsigned, Counter>;
template <class Real> inline constexpr Real infinityOf = std::numeric_limits<Real>::infinity();

/// Products that are rounded, and never fused with a sum.
__device__ inline float rounded(float a, float b) {
    return __fmul_rn(a, b);
}
__device__ inline double rounded(double a, double b) {
    return __dmul_rn(a, b);
}

template <class T> struct Sum {
    T value = 0;
    __device__ void merge(const Sum& other) { value += other.value; }
};
template <class T> struct Largest {
    T value = 0;
    __device__ void merge(const Largest& other) { value = std::fmax(value, other.value); }
};

/// Leaves the values of each `width` neighbouring lanes merged in each of them. The whole warp must call it.
template <class T> __device__ void mergeWarp(T& value, int width = warpThreads) {
    using Words = std::array<unsigned, sizeof(T) / 4>;
#pragma unroll 1
    for (int distance = 1; distance < width; distance *= 2) {
        auto words = bitsAs<Words>(value);
#pragma unroll
        for (unsigned& word : words)
            word = __shfl_xor_sync(allLanes, word, distance);
        value.merge(bitsAs<T>(words));
    }
}

/// Merges every thread's value into the block's element of `partials`. The whole block must call it.
template <class T> __device__ void mergeBlock(T value, T* partials) {
    using Words = std::array<unsigned, sizeof(T) / 4>;
    __shared__ std::array<Words, blockThreads / warpThreads> ofWarps;
    mergeWarp(value);
    if (threadIdx.x % warpThreads == 0)
        ofWarps[threadIdx.x / warpThreads] = bitsAs<Words>(value);
    __syncthreads();
    if (threadIdx.x == 0) {
#pragma unroll 1
        for (int warp = 1; warp < blockThreads / warpThreads; ++warp)
            value.merge(bitsAs<T>(ofWarps[warp]));
        partials[blockIdx.x].merge(value);
    }
    __syncthreads(); // a later call reuses the array
}

/// Most values raise nothing, and a read is far cheaper than an atomic.
__device__ inline void raiseTo(Counter* place, Counter value) {
    if (value > *place)
        atomicMax(place, value);
}

/// Offers a key to a list of the largest, which starts as zeros. Each place keeps the larger of two keys and hands the
/// other on, which sorts them with no lock. Returns the key that it left in the last place, or 0.
template <std::size_t count> __device__ Counter keepLargest(std::array<Counter, count>& kept, Counter key) {
    if (key <= kept.back())
        return 0;
#pragma unroll 1
    for (std::size_t place = 0; place + 1 < count && key != 0; ++place)
        key = std::min(key, atomicMax(&kept[place], key));
    return key != 0 && atomicMax(&kept.back(), key) < key ? key : 0;
}

} // namespace ts::gpu
