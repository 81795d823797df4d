#pragma once

// The few CUDA primitives that the kernels use are those that tests/gpu/emulator supplies.

#include "gpu/kernels/Launch.h"

#include <cuda_fp16.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace ts::gpu {

inline constexpr int blockThreads = 256;
inline constexpr int warpThreads = 32;
inline constexpr unsigned allLanes = ~0U;

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Queue& queue, Index blocks, std::size_t sharedBytes,
            const Arguments&... arguments) {
    if (sharedBytes > 48 << 10) // always the same value, as other threads may be launching this kernel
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

/// For a kernel whose threads stride over `items`.
inline Index blocksFor(const Queue& queue, Index items) {
    return std::min<Index>(divideUp(items, blockThreads), queue.blocks);
}

__device__ inline Index threadInGrid() {
    return Index{blockIdx.x} * blockThreads + threadIdx.x;
}
__device__ inline Index threadsInGrid() {
    return Index{gridDim.x} * blockThreads;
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

/// Leaves every lane's value merged in each lane. The whole warp must call it.
template <class T> __device__ void mergeWarp(T& value) {
    using Words = std::array<unsigned, sizeof(T) / 4>;
#pragma unroll 1
    for (int distance = 1; distance < warpThreads; distance *= 2) {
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

/// The sums of powers of one thread's distances from its first value.
template <bool upToFourth> class PowerSums {
public:
    __device__ void add(double value) {
        m_pivot = m_count++ == 0 ? value : m_pivot;
        const double gap = value - m_pivot;
        m_sums[0] += gap;
        m_sums[1] += gap * gap;
        if constexpr (upToFourth) {
            m_sums[2] += gap * gap * gap;
            m_sums[3] += gap * gap * (gap * gap);
        }
    }

    __device__ Spread spread() const {
        return {m_pivot, Moments<double>::about(0, m_count, m_sums[0], m_sums[1], m_sums[2], m_sums[3])};
    }

private:
    unsigned m_count = 0;
    double m_pivot = 0;
    std::array<double, 4> m_sums{};
};

} // namespace ts::gpu
