#pragma once

// What the diff's kernel of packs and its kernel of elements share.

#include "gpu/kernels/Diff.h"
#include "gpu/kernels/Loads.cuh"

namespace ts::gpu {

/// Counts the steps of a format between two values, as ordinalIn() does, on their bits.
template <class Real> class Steps {
public:
    using Bits = BitsOf<Real>;

    Steps() = default;
    explicit Steps(const FloatFormat& format)
        : m_shift(std::numeric_limits<Real>::digits - 1 - format.mantissaBits),
          m_largest(static_cast<Real>(format.largest)), m_leastNormal(std::ldexp(Real{1}, format.minExponent)),
          m_magic(std::ldexp(m_leastNormal, m_shift)), m_tieBit(m_shift > 0 ? 1 : 0),
          m_belowHalf((m_tieBit << m_shift >> 1U) - m_tieBit),
          m_rebias(static_cast<Bits>(std::numeric_limits<Real>::max_exponent + format.minExponent - 2)
                   << format.mantissaBits) {}

    /// Whether the format has Real's own exponents, as bf16 has float's, so that its subnormals need no care.
    __device__ bool sharesExponents() const { return m_rebias == 0; }

    template <bool minds = true> __device__ Bits between(Real x, Real y) const {
        const Bits a = fromZero<minds>(x);
        const Bits b = fromZero<minds>(y);
        const bool haveOneSign = (bitsAs<Bits>(x) ^ bitsAs<Bits>(y)) >> (8 * sizeof(Bits) - 1) == 0;
        return haveOneSign ? std::max(a, b) - std::min(a, b) : a + b;
    }

private:
    template <bool mindsSubnormals> __device__ Bits fromZero(Real value) const {
        const Real magnitude = std::fmin(std::abs(value), m_largest);
        const auto bits = bitsAs<Bits>(magnitude);
        const Bits ordinal = (bits + m_belowHalf + (bits >> m_shift & m_tieBit)) >> m_shift;
        if constexpr (!mindsSubnormals)
            return ordinal;
        // Added to a subnormal of the format, the magic number leaves its ordinal in the low bits.
        return magnitude < m_leastNormal ? bitsAs<Bits>(magnitude + m_magic) - bitsAs<Bits>(m_magic)
                                         : ordinal - m_rebias;
    }

    // Without a format the largest is 0, and so is every count.
    int m_shift = 0;
    Real m_largest = 0;
    Real m_leastNormal = 0;
    Real m_magic = 0;
    Bits m_tieBit = 0;
    Bits m_belowHalf = 0;
    Bits m_rebias = 0;
};

/// One block's share of the histogram of differences. The whole block must construct and flush it.
class BlockHistogram {
public:
    /// Shared memory holds the bins from `least` to below `beyond`; the rest go straight to global memory.
    static constexpr float least = 0x1p-48F;
    static constexpr float beyond = 0x1p16F;
    static constexpr int bins = 64 << LogHistogram::mantissaBits;
    /// The first takes zeros, which are not counted.
    using Memory = std::array<unsigned, 1 + bins>;

    __device__ BlockHistogram(Memory& shared, Counter* global) : m_shared(shared), m_global(global) {
        for (unsigned slot = threadIdx.x; slot <= bins; slot += blockThreads)
            shared[slot] = 0;
        __syncthreads();
    }

    /// Of 0, or of a difference in shared memory's range.
    __device__ void addUsual(float gap) const {
        constexpr int before = ((127 - 48) << LogHistogram::mantissaBits) - 1;
        atomicAdd(&m_shared[std::max((bitsAs<int>(gap) >> (23 - LogHistogram::mantissaBits)) - before, 0)], 1U);
    }

    __device__ void add(double gap) const {
        const auto bin = static_cast<int>(bitsAs<Counter>(gap) >> (52 - LogHistogram::mantissaBits));
        if (const auto inShared = static_cast<unsigned>(bin - firstBin); inShared < bins)
            atomicAdd(&m_shared[1 + inShared], 1U);
        else if (gap > 0)
            atomicAdd(&m_global[bin], Counter{1});
    }

    __device__ void flush() const {
        __syncthreads();
        for (unsigned bin = threadIdx.x; bin < bins; bin += blockThreads)
            if (m_shared[1 + bin] > 0)
                atomicAdd(&m_global[firstBin + bin], Counter{m_shared[1 + bin]});
    }

private:
    static constexpr int firstBin = (1023 - 48) << LogHistogram::mantissaBits;

    Memory& m_shared;
    Counter* m_global;
};

void launchPackDiff(const Queue& queue, const PairChunk& chunk, const DiffSettings& settings,
                    const DiffOutputs& outputs);

} // namespace ts::gpu
