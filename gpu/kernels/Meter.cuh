#pragma once

// The outlier figures and the error of fake quantisation, of a tile of rows that one block works on.

#include "core/compute/Quantiser.h"
#include "gpu/kernels/Common.cuh"
#include "gpu/kernels/Study.h"

#include <bit>

namespace ts::gpu {

/// The largest of the values of each `width` neighbouring threads, a power of two. The whole block must call it.
template <class Real> __device__ Real largestAmong(Real value, unsigned width) {
    __shared__ std::array<Real, blockThreads / warpThreads> ofWarps;
    Largest<Real> largest{value};
    mergeWarp(largest, static_cast<int>(std::min(width, unsigned{warpThreads})));
    if (width > warpThreads) {
        if (threadIdx.x % warpThreads == 0)
            ofWarps[threadIdx.x / warpThreads] = largest.value;
        __syncthreads();
#pragma unroll 1
        for (unsigned distance = 1; distance < width / warpThreads; ++distance)
            largest.merge({ofWarps[threadIdx.x / warpThreads ^ distance]});
        __syncthreads();
    }
    return largest.value;
}

/// The magnitude with the bits of its mantissa cleared.
template <class Real> __device__ Real powerBelow(Real magnitude) {
    return bitsAs<Real>(bitsAs<BitsOf<Real>>(magnitude) & bitsAs<BitsOf<Real>>(Real{infinityOf<Real>}));
}

/// roundedMagnitude() in Real.
template <class Real> class Rounder {
public:
    explicit Rounder(const FloatFormat& format)
        : m_largest(static_cast<Real>(format.largest)), m_leastPower(std::ldexp(Real{1}, format.minExponent)),
          m_toLastBit(std::ldexp(Real{1}, std::numeric_limits<Real>::digits - 1 - format.mantissaBits)) {}

    /// Adding a number whose last bit is the format's step rounds to that step, ties to even.
    __device__ Real operator()(Real magnitude) const {
        const Real within = std::fmin(magnitude, m_largest);
        const Real shift = std::fmax(powerBelow(within), m_leastPower) * m_toLastBit;
        return within + shift - shift;
    }

private:
    Real m_largest;
    Real m_leastPower;
    Real m_toLastBit;
};

/// What is the same for every tile of one side.
template <class Real> struct MeterSettings {
    MeterSettings(const RotationQuery& query, std::size_t side, Index channels, Index rowsInTile, Counter* maxima)
        : dim(static_cast<unsigned>(channels)), channelMax(maxima), quantises(query.quantiser.has_value()),
          quantiser(query.quantiser.value_or(Quantiser())), elements(quantiser.elements),
          tensorMax(quantises && quantiser.needsTensorMax() ? static_cast<Real>(query.tensorMax[side]) : 0),
          exactTensorMax(query.tensorMax[side]),
          levels(quantiser.scaling == Quantiser::Scaling::Exact      ? static_cast<Real>(quantiser.elements.largest)
                 : quantiser.scaling == Quantiser::Scaling::TwoLevel ? 6 * 448
                                                                     : 1),
          // With one scale, any cut will do.
          groupSize(static_cast<unsigned>(
              std::min(quantiser.group == Quantiser::wholeTensor ? 1024 : quantiser.group, channels))),
          groupsInRow(static_cast<unsigned>(divideUp(dim, groupSize))),
          width(static_cast<unsigned>(std::bit_floor<std::uint64_t>(std::clamp<Index>(
              std::max(std::min<Index>(groupSize / 8, Index{warpThreads}), blockThreads / (rowsInTile * groupsInRow)),
              1, Index{blockThreads})))) {}

    unsigned dim;
    Counter* channelMax;
    bool quantises;
    Quantiser quantiser;
    Rounder<Real> elements;
    Rounder<Real> groupScales{{3, -6, 448}};
    /// 0 if the quantiser does not need it.
    Real tensorMax;
    double exactTensorMax;
    /// A group's scale is `top · share / levels`, all of which Real holds exactly. The scale is never rounded, so a
    /// value that the format holds has no error.
    Real levels;
    unsigned groupSize;
    unsigned groupsInRow;
    /// The threads that take a group.
    unsigned width;
};

/// One thread's share. A tile is summed in Real, in units that keep its fourth powers in range, and tiles in double.
template <class Real> class Meter {
public:
    __device__ explicit Meter(const MeterSettings<Real>& settings) : m_settings(settings) {}

    /// `at(i)` gives element i of `rows` rows that lie `pitch` apart. The whole block must call it.
    template <class At> __device__ void add(At at, unsigned rows, unsigned pitch) {
        const unsigned dim = m_settings.dim;
        if (m_count == 0) { // of three values the middle one is seldom an outlier, about which the sums would cancel
            const auto trial = [&](unsigned turn) {
                const unsigned cell = (threadIdx.x + turn * blockThreads) % (rows * dim);
                return at(cell / dim * pitch + cell % dim);
            };
            m_pivot = std::fmax(std::fmin(trial(0), trial(1)), std::fmin(std::fmax(trial(0), trial(1)), trial(2)));
        }
        const Real own = std::fmax(raiseChannels(at, rows, pitch), std::fmax(std::abs(m_pivot), m_settings.tensorMax));
        constexpr Real leastPower = std::numeric_limits<Real>::min();
        const Real power =
            std::fmin(std::fmax(powerBelow(largestAmong(own, blockThreads)), leastPower), 1 / leastPower);
        const auto unit = bitsAs<Real>(2 * bitsAs<BitsOf<Real>>(Real{1}) - bitsAs<BitsOf<Real>>(power));

        std::array<Real, 4> sums{};
        const Real pivot = m_pivot * unit;
        forEachColumn(rows, [&](unsigned channel, unsigned firstRow, unsigned rowStep) {
#pragma unroll 1
            for (unsigned row = firstRow; row < rows; row += rowStep, ++m_count) {
                const Real gap = at(row * pitch + channel) * unit - pivot;
                const Real square = gap * gap;
                sums = {sums[0] + gap, sums[1] + square, sums[2] + square * gap, sums[3] + square * square};
            }
        });
        const double back = power;
        const double backTwice = back * back;
        m_sums = {m_sums[0] + sums[0] * back, m_sums[1] + sums[1] * backTwice, m_sums[2] + sums[2] * (backTwice * back),
                  m_sums[3] + sums[3] * (backTwice * backTwice)};
        if (m_settings.quantises)
            m_quantError += quantError(at, rows, pitch, unit) * backTwice;
    }

    __device__ OutlierPartial partial(unsigned nonFinite) const {
        const double levels = m_settings.levels;
        return {{m_pivot, Moments<double>::about(0, m_count, m_sums[0], m_sums[1], m_sums[2], m_sums[3])},
                m_settings.quantises ? m_quantError / (levels * levels) : 0,
                nonFinite};
    }

private:
    /// Calls `visit(channel, firstRow, rowStep)` with this thread's part of each of its channels.
    template <class Visit> __device__ void forEachColumn(unsigned rows, Visit visit) const {
        const unsigned dim = m_settings.dim;
        const unsigned rowStep = std::max(blockThreads / dim, 1U);
        const unsigned firstRow = threadIdx.x / dim;
        if (firstRow < std::min(rowStep, rows))
#pragma unroll 1
            for (unsigned channel = threadIdx.x % dim; channel < dim; channel += blockThreads)
                visit(channel, firstRow, rowStep);
    }

    /// Returns the largest magnitude that it met.
    template <class At> __device__ Real raiseChannels(At at, unsigned rows, unsigned pitch) const {
        Real ofAll = 0;
        forEachColumn(rows, [&](unsigned channel, unsigned firstRow, unsigned rowStep) {
            Real largest = 0;
#pragma unroll 1
            for (unsigned row = firstRow; row < rows; row += rowStep)
                largest = std::fmax(largest, std::abs(at(row * pitch + channel)));
            raiseTo(&m_settings.channelMax[channel], bitsAs<BitsOf<Real>>(largest));
            ofAll = std::fmax(ofAll, largest);
        });
        return ofAll;
    }

    /// NVFP4's E4M3 number. Close to a tie, it is rounded just as the host's doubles round it.
    __device__ Real shareOf(Real groupMax) const {
        if (m_settings.tensorMax == 0)
            return 0;
        const Real ratio = groupMax / m_settings.tensorMax * 448;
        if (const Real share = m_settings.groupScales(ratio * Real{0.99999F});
            share == m_settings.groupScales(ratio * Real{1.00001F}))
            return share;
        const double global = m_settings.exactTensorMax / (6 * 448);
        return static_cast<Real>(roundedMagnitude(groupMax / (6 * global), {3, -6, 448}));
    }

    /// The sum of the squares of Quantiser::errorOf, each times `unit` and `levels`.
    template <class At> __device__ Real quantError(At at, unsigned rows, unsigned pitch, Real unit) const {
        const MeterSettings<Real>& settings = m_settings;
        const unsigned width = settings.width;
        const unsigned groups = rows * settings.groupsInRow;
        Real squares = 0;
        for (unsigned turn = 0; turn < groups; turn += blockThreads / width) {
            const unsigned group = turn + threadIdx.x / width;
            const unsigned rowStart = group / settings.groupsInRow * pitch;
            const unsigned start = rowStart + group % settings.groupsInRow * settings.groupSize;
            const unsigned first = start + threadIdx.x % width;
            const unsigned end = group < groups ? std::min(start + settings.groupSize, rowStart + settings.dim) : 0;
            Real top = settings.tensorMax;
            Real share = 1;
            if (settings.quantiser.group != Quantiser::wholeTensor) {
                Real groupMax = 0;
#pragma unroll 4
                for (unsigned i = first; i < end; i += width)
                    groupMax = std::fmax(groupMax, std::abs(at(i)));
                groupMax = largestAmong(groupMax, width);
                if (settings.quantiser.scaling == Quantiser::Scaling::TwoLevel)
                    share = shareOf(groupMax);
                else if (settings.quantiser.scaling == Quantiser::Scaling::PowerOfTwo)
                    top = std::fmin(std::fmax(powerBelow(groupMax) / 4, Real{0x1p-127F}), Real{0x1p127F});
                else
                    top = groupMax;
            }
            top *= unit;
            // A group that is so small beside its tile adds nothing, whatever becomes of it.
            const Real toSteps = top * share > Real{1e-25F} ? settings.levels / (top * share) : 0;
#pragma unroll 4
            for (unsigned i = first; i < end; i += width) {
                const Real magnitude = std::abs(at(i)) * unit;
                const Real steps = settings.elements(rounded(magnitude, toSteps)) * share;
                const Real restored = rounded(steps, top);
                const Real error = std::fma(magnitude, settings.levels, -restored) - std::fma(steps, top, -restored);
                squares += error * error;
            }
        }
        return squares;
    }

    const MeterSettings<Real>& m_settings;
    Real m_pivot = 0;
    unsigned m_count = 0;
    /// Of the first four powers of the distances from the pivot.
    std::array<double, 4> m_sums{};
    double m_quantError = 0;
};

} // namespace ts::gpu
