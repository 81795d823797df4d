#pragma once

// The steps of the Hadamard transform that the kernels of a rotation and of its study share.

#include "gpu/kernels/Loads.cuh"

namespace ts::gpu {

template <class T> __device__ void butterfly(T& a, T& b) {
    const T sum = a + b;
    b = a - b;
    a = sum;
}

template <class T> __device__ void withinPack(Pack<T>& v, int stages, int firstStage = 0) {
#pragma unroll
    for (int stage = 0; stage < 3; ++stage)
#pragma unroll
        for (int i = 0; i < packSize; ++i)
            if (stage >= firstStage && stage < stages && (i >> stage & 1) == 0)
                butterfly(v[i], v[i + (1 << stage)]);
}

template <class T> __device__ void withinWarp(Pack<T>& v, int stages) {
    withinPack(v, stages);
#pragma unroll
    for (int stage = 0; stage < 5; ++stage) {
        if (stage + 3 >= stages)
            break;
        const T sign = (threadIdx.x >> stage & 1U) != 0 ? -1 : 1;
#pragma unroll
        for (int i = 0; i < packSize;
             ++i) // nvcc does not unroll a range-for over shuffles, and `v` goes to local memory
            v[i] = sign * v[i] + __shfl_xor_sync(allLanes, v[i], 1 << stage);
    }
}

/// Mixes one place of the `order` runs of a block. `column` counts those places through all the blocks. `in`
/// may be `out`.
template <int order, class T>
__device__ void mixColumn(const T* in, T* out, unsigned column, int stages, const float* mixer) {
    const unsigned first = (column >> stages) * order << stages | (column & ((1U << stages) - 1));
    std::array<T, order> x;
#pragma unroll
    for (int i = 0; i < order; ++i)
        x[i] = in[first + (i << stages)];
#pragma unroll 1
    for (int k = 0; k < order; k += 4) {
        std::array<T, 4> sums{};
#pragma unroll
        for (int i = 0; i < order; ++i) {
            const uint4 loaded = reinterpret_cast<const uint4*>(mixer)[(i * order + k) / 4];
            const auto weights = bitsAs<std::array<float, 4>>(loaded);
#pragma unroll
            for (int j = 0; j < 4; ++j)
                sums[j] += x[i] * weights[j];
        }
#pragma unroll
        for (int j = 0; j < 4; ++j)
            out[first + ((k + j) << stages)] = sums[j];
    }
}

template <class Visit> void withOrder(int order, Visit visit) {
    switch (order) {
    case 12: return visit(std::integral_constant<int, 12>());
    case 20: return visit(std::integral_constant<int, 20>());
    case 28: return visit(std::integral_constant<int, 28>());
    default: return visit(std::integral_constant<int, 40>());
    }
}

} // namespace ts::gpu
