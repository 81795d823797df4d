// One pass over a box for the window's pictures: pooling, histograms, the 2-D density, the brush and the worst cells.
// In float, a difference is held exactly in two parts, and only a value at the very edge of a bin or of the brush is
// settled in double.
#include "core/compute/Pooler.h"
#include "gpu/kernels/Loads.cuh"
#include "gpu/kernels/Scan.h"
#include "gpu/kernels/StatsGatherer.cuh"

#include <bit>

namespace ts::gpu {
namespace {

/// The window's 81 × 81 density fits; a figure's 200 × 200 is counted in global memory.
constexpr int mostSharedSlots = 8192;

template <class Real> __device__ BitsOf<Real> orderedBits(Real value) {
    constexpr BitsOf<Real> sign = BitsOf<Real>{1} << (8 * sizeof(Real) - 1);
    const auto bits = bitsAs<BitsOf<Real>>(value);
    return (bits & sign) != 0 ? ~bits : bits | sign;
}

/// numberOfKey() undoes it. Adding 0 makes one zero of the two.
template <class Real> __device__ Counter keyOf(const TwoPart<Real>& value) {
    if constexpr (TwoPart<Real>::hasRest)
        return Counter{orderedBits(value.nearest)} << 32U | orderedBits(value.rest + 0);
    else
        return orderedBits(value.nearest);
}

struct LargestKey {
    Counter key = 0;
    __device__ void merge(const LargestKey& other) { key = std::max(key, other.key); }
};

template <class Real> __device__ void pool(Counter* extremes, const TwoPart<Real>& value) {
    if (std::isnan(value.nearest))
        return raiseTo(extremes + 1, nanKey);
    raiseTo(extremes, ~keyOf(value));
    raiseTo(extremes + 1, keyOf(value));
}

/// An Interval's ends, rounded to Real. Rounding keeps the order, so they decide unless a value rounds to one.
template <class Real> struct RoundedInterval {
    explicit RoundedInterval(const Interval& interval)
        : exact(interval), low(static_cast<Real>(interval.low)), high(static_cast<Real>(interval.high)) {}

    __device__ bool contains(const TwoPart<Real>& value) const {
        if (value.nearest == low || value.nearest == high)
            return exact.contains(value.wide());
        return value.nearest > low && value.nearest < high;
    }

    Interval exact;
    Real low;
    Real high;
};

template <class Real> struct RoundedBins {
    explicit RoundedBins(const Bins& bins)
        : exact(bins), low(static_cast<Real>(bins.range.low)), scale(static_cast<Real>(bins.scale() / 2)),
          slack(bins.logarithmic || !std::isnormal(scale) || !(scale < 1e30 && scale > 1e-30)
                    ? infinityOf<Real>
                    : static_cast<Real>(4 * std::numeric_limits<Real>::epsilon() * scale *
                                        (std::abs(bins.range.low) + std::abs(bins.range.high)))),
          end(static_cast<Real>(bins.count)) {}

    __device__ int slotOf(const TwoPart<Real>& value) const {
        const Real place = (value.nearest - low) * scale;
        if (std::isnan(value.nearest) || place < -slack || place > end + slack)
            return exact.count;
        if (place > slack && std::abs(place - std::rint(place)) > slack)
            return static_cast<int>(place);
        if (!exact.logarithmic)
            return exact.slotOf(value.wide());
        // The ends are the host's logarithms of two values, from which CUDA's may differ in the last digits.
        const double own = std::log10(std::abs(value.wide()) + Bins::logFloor);
        const double within = fmin(fmax(own, exact.range.low), exact.range.high);
        return exact.slotOf(fabs(within - own) < 1e-15 * fabs(own) ? within : own);
    }

    Bins exact;
    Real low;
    Real scale;
    /// How far rounding can move a value, in bins.
    Real slack;
    Real end;
};

template <class Real> struct Selectors {
    RoundedInterval<Real> brushFirst;
    RoundedInterval<Real> brushSecond;
    RoundedBins<Real> values;
    RoundedBins<Real> differences;
};

struct Place {
    /// Row-major, in the whole tensor.
    Index position = 0;
    unsigned bucket = 0;
};

__device__ Place placeOf(const ScanPiece& piece, unsigned cell) {
    Place place{piece.firstPosition};
#pragma unroll 1
    for (int i = 0; i < piece.rank; ++i) {
        const ScanAxis& axis = piece.axes[i];
        const unsigned index = cell % axis.extent;
        cell /= axis.extent;
        place.position += index * axis.stride;
        if (axis.gridStride > 0)
            place.bucket += (index + axis.phase) / axis.perBucket * axis.gridStride;
    }
    return place;
}

/// What a scan sees at one position. A channel that is left out holds a NaN.
template <class Real> struct Cell {
    std::array<TwoPart<Real>, 3> values;
    Gap gap = Gap::None;

    __device__ bool isLeftOut(int channel) const {
        return (channel == Target || isInBaseline(gap)) && (channel == Baseline || isInTarget(gap));
    }
};

template <class Real> __device__ TwoPart<Real> differenceAt(const ScanPiece& piece, Real x, Real y) {
    if (std::is_same_v<Real, double> || !std::isfinite(x) || !std::isfinite(y)) {
        if (piece.areIntegers && std::fmax(std::abs(x), std::abs(y)) > Real{0x1p52F})
            *piece.untame = 1;
        return {piece.difference(x, y)};
    }
    const auto gap = TwoPart<Real>::sumOf(y, -x);
    if (!std::isfinite(gap.rest))
        *piece.untame = 1;
    return piece.difference.kind == DifferenceKind::Signed ? gap : gap.magnitude();
}

template <class Real, int channels>
__device__ Cell<Real> cellAt(const ScanPiece& piece, unsigned index, Index position) {
    const Real x = loadAs<Real>(piece.sides[0], piece.isWhole[0] ? position : index);
    const Real y = channels > 1 ? loadAs<Real>(piece.sides[1], piece.isWhole[1] ? position : index) : x;
    Gap gap = Gap::None;
    if (piece.omits) {
        gap = piece.gaps ? piece.gaps[position / piece.gapLength] : Gap::None;
        gap = gap == Gap::None ? maskGapOf<Real>(x, y, piece.maskBelow) : gap;
        if constexpr (std::is_same_v<Real, double>) // as the heatmaps of a saved result hold them
            if (const unsigned blanks =
                    (bitsAs<Counter>(x) == blankBits ? 1 : 0) + (bitsAs<Counter>(y) == blankBits ? 2 : 0))
                gap = static_cast<Gap>(blanks);
    }
    const TwoPart<Real> none{std::numeric_limits<Real>::quiet_NaN()};
    Cell<Real> cell{{{{x}, {y}, {x}}}, gap};
    if (channels > 1)
        cell.values[Difference] = gap == Gap::None ? differenceAt(piece, x, y) : none;
    if (isInBaseline(gap))
        cell.values[Baseline] = none;
    if (channels > 1 ? isInTarget(gap) : isInBaseline(gap))
        cell.values[Target] = none;
    if (channels == 1)
        cell.values[Difference] = cell.values[Baseline];
    return cell;
}

template <class Real>
__device__ bool isBrushed(Brush::Kind kind, const Selectors<Real>& selectors, const Cell<Real>& cell) {
    if (kind == Brush::Kind::Differences)
        return selectors.brushFirst.contains(cell.values[Difference]);
    const bool hasBaseline = selectors.brushFirst.contains(cell.values[Baseline]);
    return kind == Brush::Kind::Values ? hasBaseline || selectors.brushFirst.contains(cell.values[Target])
                                       : hasBaseline && selectors.brushSecond.contains(cell.values[Target]);
}

template <class Real>
__device__ void countSlots(const ScanPiece& piece, const Selectors<Real>& selectors, const Cell<Real>& cell,
                           unsigned* shared) {
    const auto count = [&](int slot) {
        if (piece.slots() <= mostSharedSlots)
            atomicAdd(&shared[slot], 1U);
        else
            atomicAdd(&piece.bins[slot], Counter{1});
    };
    if (const RoundedBins<Real>& bins = selectors.values; bins.exact.count > 0)
        count(bins.slotOf(cell.values[Baseline]) +
              (piece.isPair ? bins.slotOf(cell.values[Target]) * (bins.exact.count + 1) : 0));
    if (piece.differenceBins.count > 0)
        count(piece.valueSlots() + selectors.differences.slotOf(cell.values[Difference]));
}

/// One thread's share of a channel.
template <class Real> class ChannelGatherer {
public:
    template <int channel>
    __device__ void add(const ScanPiece& piece, const Cell<Real>& cell, unsigned bucket, int sample) {
        const TwoPart<Real>& value = cell.values[channel];
        if (sample >= 0)
            piece.samples[channel][sample] = value.wide();
        if (cell.isLeftOut(channel)) {
            ++m_leftOut;
            return;
        }
        if (channel == Difference && cell.gap != Gap::None)
            ++m_leftOutOnOneSide;
        else if (piece.stats[0])
            m_stats.add(value);
        if (piece.extremes[0])
            pool(piece.extremes[channel] + 2 * Index{bucket}, value);
    }

    __device__ StatsPartial partial() const {
        StatsPartial partial = m_stats.partial();
        partial.leftOut = m_leftOut;
        partial.leftOutOnOneSide = m_leftOutOnOneSide;
        return partial;
    }

private:
    StatsGatherer<Real> m_stats;
    unsigned m_leftOut = 0;
    unsigned m_leftOutOnOneSide = 0;
};

template <class Real, int channels>
__global__ void __launch_bounds__(blockThreads, 1)
    scanKernel(const __grid_constant__ ScanPiece piece, const __grid_constant__ Selectors<Real> selectors) {
    const int sharedSlots = piece.slots() <= mostSharedSlots ? piece.slots() : 0;
    auto* const shared = static_cast<unsigned*>(dynamicSharedMemory());
    for (int slot = static_cast<int>(threadIdx.x); slot < sharedSlots; slot += blockThreads)
        shared[slot] = 0;
    __syncthreads();

    std::array<ChannelGatherer<Real>, channels> gatherers;
    unsigned brushed = 0;
    for (unsigned segment = threadInGrid() / warpThreads; segment * segmentCells < piece.count;
         segment += threadsInGrid() / warpThreads) {
        LargestKey worst;
        const unsigned end = std::min((segment + 1) * segmentCells, piece.count);
        for (unsigned index = segment * segmentCells + threadIdx.x % warpThreads; index < end; index += warpThreads) {
            const Place place = placeOf(piece, index);
            const Cell<Real> cell = cellAt<Real, channels>(piece, index, place.position);
            const unsigned phase = index + piece.samplePhase;
            const int sample =
                piece.samples[0] && phase % piece.sampleStride == 0 ? static_cast<int>(phase / piece.sampleStride) : -1;
            gatherers[Baseline].template add<Baseline>(piece, cell, place.bucket, sample);
            if constexpr (channels > 1) {
                gatherers[Target].template add<Target>(piece, cell, place.bucket, sample);
                gatherers[Difference].template add<Difference>(piece, cell, place.bucket, sample);
            }
            if (piece.brushed && isBrushed(piece.brush.kind, selectors, cell)) {
                ++brushed;
                if (piece.lit)
                    piece.lit[place.bucket] = 1;
            }
            countSlots(piece, selectors, cell, shared);
            if (const TwoPart<Real>& ranked = cell.values[Difference];
                piece.segmentWorst && !cell.isLeftOut(channels - 1))
                worst.merge({keyOf(std::isnan(ranked.nearest) ? TwoPart<Real>{infinityOf<Real>} : ranked.magnitude())});
        }
        if (piece.segmentWorst) {
            mergeWarp(worst);
            if (threadIdx.x % warpThreads == 0)
                piece.segmentWorst[segment] = worst.key;
        }
    }

    if (brushed > 0)
        atomicAdd(piece.brushed, Counter{brushed});
#pragma unroll
    for (int channel = 0; channel < channels; ++channel)
        if (piece.stats[0])
            mergeBlock(gatherers[channel].partial(), piece.stats[channel]);
    __syncthreads();
    for (int slot = static_cast<int>(threadIdx.x); slot < sharedSlots; slot += blockThreads)
        if (shared[slot] > 0)
            atomicAdd(&piece.bins[slot], Counter{shared[slot]});
}

template <class Real> Real numberOfBits(BitsOf<Real> ordered) {
    constexpr BitsOf<Real> sign = BitsOf<Real>{1} << (8 * sizeof(Real) - 1);
    return std::bit_cast<Real>((ordered & sign) != 0 ? ordered & ~sign : ~ordered);
}

} // namespace

double numberOfKey(Counter key, Precision precision) {
    if (precision == Precision::Double)
        return numberOfBits<double>(key);
    return double{numberOfBits<float>(static_cast<unsigned>(key >> 32U))} +
           numberOfBits<float>(static_cast<unsigned>(key));
}

void launchScan(const Queue& queue, const ScanPiece& piece, Precision precision) {
    const Index blocks = blocksFor(queue, divideUp(piece.count, segmentCells) * warpThreads);
    const std::size_t sharedBytes = piece.slots() <= mostSharedSlots ? piece.slots() * sizeof(unsigned) : 0;
    withReal(precision, [&](auto real) {
        using Real = decltype(real);
        const Selectors<Real> selectors{RoundedInterval<Real>(piece.brush.first),
                                        RoundedInterval<Real>(piece.brush.second), RoundedBins<Real>(piece.valueBins),
                                        RoundedBins<Real>(piece.differenceBins)};
        if (piece.isPair)
            launch<scanKernel<Real, 3>>(queue, blocks, sharedBytes, piece, selectors);
        else
            launch<scanKernel<Real, 1>>(queue, blocks, sharedBytes, piece, selectors);
    });
}

} // namespace ts::gpu
