#pragma once

#include "gpu/kernels/Common.cuh"

namespace ts::gpu {

/// A number as the sum of its nearest Real and the rest. Two floats give 48 bits at the rate of float, and hold the
/// difference of any two floats exactly. A double is precise enough alone, and its rest stays 0.
template <class Real> struct TwoPart {
    static constexpr bool hasRest = std::is_same_v<Real, float>;

    Real nearest = 0;
    Real rest = 0;

    /// Knuth's error-free sum, of finite values.
    __device__ static TwoPart sumOf(Real a, Real b) {
        const Real sum = a + b;
        const Real ofB = sum - a;
        return {sum, hasRest ? (a - (sum - ofB)) + (b - ofB) : 0};
    }

    __device__ double wide() const { return hasRest ? double{nearest} + rest : nearest; }
    __device__ TwoPart magnitude() const { return {std::abs(nearest), nearest < 0 ? 0 - rest : rest}; }
    __device__ TwoPart squared() const {
        const Real square = rounded(nearest, nearest);
        return {square, hasRest ? std::fma(nearest, nearest, -square) + 2 * nearest * rest : 0};
    }

    __device__ TwoPart operator+(const TwoPart& other) const {
        const TwoPart sum = sumOf(nearest, other.nearest);
        if constexpr (!hasRest)
            return sum;
        const Real small = sum.rest + (rest + other.rest);
        const Real whole = sum.nearest + small;
        return {whole, small - (whole - sum.nearest)};
    }
    __device__ bool operator<(const TwoPart& other) const {
        return nearest < other.nearest || (nearest == other.nearest && rest < other.rest);
    }
};

} // namespace ts::gpu
