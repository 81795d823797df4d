// The fused diff. A pack of f32, f16 or bf16 is summed in float; one that float cannot do exactly enough, and every
// other dtype, goes element by element in double.
#include "gpu/kernels/Diff.h"

#include "gpu/kernels/Loads.cuh"

namespace ts::gpu {
namespace {

/// Shared memory holds the bins from 2^-48 to 2^16; the rest go straight to global memory.
constexpr int sharedBins = 64 << LogHistogram::mantissaBits;
constexpr int firstSharedBin = (1023 - 48) << LogHistogram::mantissaBits;

/// Counts the steps of a format between two values, as ordinalIn() does, on their bits.
template <class Real> class Steps {
public:
    using Bits = std::conditional_t<sizeof(Real) == 4, unsigned, Counter>;

    Steps() = default;
    explicit Steps(const FloatFormat& format)
        : m_shift(std::numeric_limits<Real>::digits - 1 - format.mantissaBits),
          m_largest(static_cast<Real>(format.largest)), m_leastNormal(std::ldexp(Real{1}, format.minExponent)),
          m_magic(std::ldexp(m_leastNormal, m_shift)), m_tieBit(m_shift > 0 ? 1 : 0),
          m_belowHalf((m_tieBit << m_shift >> 1U) - m_tieBit),
          m_rebias(static_cast<Bits>(std::numeric_limits<Real>::max_exponent + format.minExponent - 2)
                   << format.mantissaBits) {}

    __device__ Bits between(Real x, Real y) const {
        const Bits a = fromZero(x);
        const Bits b = fromZero(y);
        return (x < 0) != (y < 0) ? a + b : std::max(a, b) - std::min(a, b);
    }

private:
    __device__ Bits fromZero(Real value) const {
        const Real magnitude = std::min<Real>(std::abs(value), m_largest);
        const auto bits = bitsAs<Bits>(magnitude);
        // Added to a subnormal of the format, the magic number leaves its ordinal in the low bits.
        return magnitude < m_leastNormal ? bitsAs<Bits>(magnitude + m_magic) - bitsAs<Bits>(m_magic)
                                         : ((bits + m_belowHalf + (bits >> m_shift & m_tieBit)) >> m_shift) - m_rebias;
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

struct Arguments {
    DeviceValues x;
    DeviceValues y;
    ChunkPlace place;
    double maskBelow;
    double rtol;
    double atol;
    /// A little below the true ones.
    float lowRtol;
    float lowAtol;
    /// Integers are exact only below 2^53.
    double largestTame;
    Steps<float> floatSteps;
    Steps<double> doubleSteps;
    DiffOutputs outputs;
};

constexpr float margin = 4 * std::numeric_limits<float>::epsilon();

struct Relation {
    double distance;
    double product;
};

/// |y - x| and xy. `a` and `b` are what loadValue() gives, which of complex values is only the magnitude.
__device__ Relation relate(const DeviceValues& x, const DeviceValues& y, Index index, double a, double b) {
    if (!isComplex(x.type) && !isComplex(y.type))
        return {fabs(b - a), a * b};
    const auto partOf = [index](const DeviceValues& values, double whole, Index part) -> double {
        if (values.type == DType::C64)
            return storedAt<float>(values, 2 * index + part);
        return values.type == DType::C128 ? storedAt<double>(values, 2 * index + part) : part == 0 ? whole : 0;
    };
    return {hypot(partOf(y, b, 0) - partOf(x, a, 0), partOf(y, b, 1) - partOf(x, a, 1)),
            partOf(x, a, 0) * partOf(y, b, 0) + partOf(x, a, 1) * partOf(y, b, 1)};
}

/// One thread's work. The whole block must construct and finish it.
class Differ {
public:
    __device__ Differ(const Arguments& arguments, unsigned* bins) : m_arguments(arguments), m_bins(bins) {
        for (unsigned bin = threadIdx.x; bin < sharedBins; bin += blockThreads)
            bins[bin] = 0;
        __syncthreads();
    }

    /// Adds the pack, or returns false and adds nothing.
    __device__ bool addPack(const Pack<float>& x, const Pack<float>& y, Index index) {
        float xx = 0, yy = 0, xy = 0, dd = 0, sum = 0, largest = 0, highest = 0, lowest = 0;
        unsigned xBits = 0, yBits = 0, belowLeast = ~0U, steps = 0;
        int perhapsBeyond = 0, surelyBeyond = 0;
        Pack<float> d;
#pragma unroll
        for (int i = 0; i < packSize; ++i) {
            d[i] = fabsf(y[i] - x[i]);
            xx += x[i] * x[i];
            yy += y[i] * y[i];
            xy += x[i] * y[i];
            dd += d[i] * d[i];
            sum += d[i];
            largest = fmaxf(largest, d[i]);
            highest = fmaxf(highest, fmaxf(x[i], y[i]));
            lowest = fminf(lowest, fminf(x[i], y[i]));
            belowLeast = std::min(belowLeast, bitsAs<unsigned>(d[i]) - 1); // zero wraps to the top
            xBits |= bitsAs<unsigned>(x[i]);
            yBits |= bitsAs<unsigned>(y[i]);
            // A count at a slightly lower and at a slightly higher tolerance shows whether rounding could change it.
            const float tolerance = m_arguments.lowRtol * fabsf(x[i]) + m_arguments.lowAtol;
            perhapsBeyond += d[i] > tolerance ? 1 : 0;
            surelyBeyond += d[i] > tolerance * (1 + 2 * margin) ? 1 : 0;
            steps = std::max(steps, m_arguments.floatSteps.between(x[i], y[i]));
        }
        const auto least = bitsAs<float>(belowLeast + 1);
        const auto isSound = [](float squares, unsigned bits) { return squares > 1e-28F || bits << 1U == 0; };
        if (!(xx + yy < 1e36F) || !isSound(xx, xBits) || !isSound(yy, yBits) || !isSound(dd, belowLeast + 1) ||
            (least > 0 && least < 1e-30F) || perhapsBeyond != surelyBeyond || lowest <= m_arguments.maskBelow)
            return false;

        m_partial.xx += xx;
        m_partial.yy += yy;
        m_partial.xy += xy;
        m_partial.dd += dd;
        m_partial.d += sum;
        m_partial.largest = fmax(m_partial.largest, double{fmaxf(highest, -lowest)});
        m_partial.beyondTolerance += surelyBeyond;
        m_partial.maxUlp = std::max<Counter>(m_partial.maxUlp, steps);
        m_belowLeast = std::min(m_belowLeast, belowLeast);
#pragma unroll
        for (const float gap : d)
            if (gap > 0)
                count(static_cast<int>(bitsAs<unsigned>(gap) >> (23 - LogHistogram::mantissaBits)) +
                      ((1023 - 127) << LogHistogram::mantissaBits));
        if (largest >= m_toBeat) { // differences that tie in float may not in double
            m_toBeat = fmaxf(largest, 1e-38F);
#pragma unroll
            for (int i = 0; i < packSize; ++i)
                m_partial.offerMaximum(fabs(double{y[i]} - x[i]), m_arguments.place.first + index + i);
        }
        return true;
    }

    __device__ void addElement(Index index) {
        const double x = loadValue(m_arguments.x, index);
        const double y = loadValue(m_arguments.y, index);
        const Gap gap = maskGapOf(x, y, m_arguments.maskBelow);
        if (m_arguments.place.hasGapAt(index)) {
            const bool agree = x == y || (std::isnan(x) && std::isnan(y));
            m_partial.nonFiniteInGaps += gap == Gap::None && !agree && !(std::isfinite(x) && std::isfinite(y)) ? 1 : 0;
            return;
        }
        if (gap != Gap::None)
            return m_masks.add(gap, x, y, m_arguments.place.first + index);
        if (!std::isfinite(x) || !std::isfinite(y))
            return addNonFinite(x, y, m_arguments.place.first + index);
        if (!isTame(fabs(x)) || !isTame(fabs(y)) || fmax(fabs(x), fabs(y)) > m_arguments.largestTame) {
            m_arguments.outputs.totals->untame = 1;
            return;
        }
        const auto [d, product] = relate(m_arguments.x, m_arguments.y, index, x, y);
        m_partial.merge({x * x, y * y, product, d * d, d, d, m_arguments.place.first + index, d > 0 ? d : infinity,
                         m_arguments.doubleSteps.between(x, y),
                         d > m_arguments.atol + __dmul_rn(m_arguments.rtol, fabs(x)) ? 1 : 0, fmax(fabs(x), fabs(y))});
        if (d > 0)
            count(static_cast<int>(bitsAs<Counter>(d) >> (52 - LogHistogram::mantissaBits)));
    }

    __device__ void finish() {
        const DiffOutputs& outputs = m_arguments.outputs;
        if (m_belowLeast != ~0U)
            m_partial.leastD = fmin(m_partial.leastD, double{bitsAs<float>(m_belowLeast + 1)});
        const auto nonFinite = bitsAs<std::array<unsigned, 6>>(m_nonFinite);
#pragma unroll
        for (std::size_t i = 0; i < nonFinite.size(); ++i)
            if (nonFinite[i] > 0)
                atomicAdd(&outputs.totals->nonFinite[i], Counter{nonFinite[i]});
        mergeBlock(m_masks, outputs.masks);
        mergeBlock(m_partial, outputs.partials); // its barrier also completes the bins
        for (unsigned bin = threadIdx.x; bin < sharedBins; bin += blockThreads)
            if (m_bins[bin] > 0)
                atomicAdd(&outputs.histogram[firstSharedBin + bin], Counter{m_bins[bin]});
    }

private:
    __device__ void count(int bin) const {
        if (const auto inShared = static_cast<unsigned>(bin - firstSharedBin); inShared < sharedBins)
            atomicAdd(&m_bins[inShared], 1U);
        else
            atomicAdd(&m_arguments.outputs.histogram[bin], Counter{1});
    }

    __device__ void addNonFinite(double x, double y, Index position) {
        m_nonFinite.baselineNan += std::isnan(x) ? 1 : 0;
        m_nonFinite.baselineInf += std::isinf(x) ? 1 : 0;
        m_nonFinite.targetNan += std::isnan(y) ? 1 : 0;
        m_nonFinite.targetInf += std::isinf(y) ? 1 : 0;
        if (x == y || (std::isnan(x) && std::isnan(y))) {
            ++m_nonFinite.equal;
            return;
        }
        // Each place keeps the larger of two keys and hands the other on, which sorts them with no lock.
        auto& kept = m_arguments.outputs.totals->firstMismatches;
        auto key = ~static_cast<Counter>(position);
        if (m_nonFinite.mismatch++ < kept.size() && key > kept.back())
            for (Counter& place : kept)
                key = std::min(key, atomicMax(&place, key));
    }

    const Arguments& m_arguments;
    unsigned* m_bins;
    DiffPartial m_partial;
    MaskSums m_masks;
    NonFiniteCounts m_nonFinite;
    unsigned m_belowLeast = ~0U;
    float m_toBeat = -1;
};

template <DType xType, DType yType>
__global__ void __launch_bounds__(blockThreads, 2) packDiffKernel(const __grid_constant__ Arguments arguments) {
    __shared__ std::array<unsigned, sharedBins> bins;
    Differ differ(arguments, bins.data());
    const Index count = arguments.x.count;
    const Index packs = divideUp(count, packSize);
    // The next packs are on their way while these are worked on.
    Index next = threadInGrid();
    Pack<float> nextX = loadPack<xType>(arguments.x.data, std::min(next, packs - 1));
    Pack<float> nextY = loadPack<yType>(arguments.y.data, std::min(next, packs - 1));
    while (next < packs) {
        const Pack<float> x = nextX;
        const Pack<float> y = nextY;
        const Index index = next * packSize;
        next += threadsInGrid();
        if (next < packs) {
            nextX = loadPack<xType>(arguments.x.data, next);
            nextY = loadPack<yType>(arguments.y.data, next);
        }
        if (index + packSize <= count && !arguments.place.hasGapIn(index, packSize) && differ.addPack(x, y, index))
            continue;
#pragma unroll 1
        for (Index i = index; i < std::min(index + packSize, count); ++i)
            differ.addElement(i);
    }
    differ.finish();
}

__global__ void __launch_bounds__(blockThreads) anyDiffKernel(const __grid_constant__ Arguments arguments) {
    __shared__ std::array<unsigned, sharedBins> bins;
    Differ differ(arguments, bins.data());
    for (Index index = threadInGrid(); index < arguments.x.count; index += threadsInGrid())
        differ.addElement(index);
    differ.finish();
}

/// A warp takes each run of one token.
__global__ void __launch_bounds__(blockThreads)
    tokenKernel(DeviceValues x, DeviceValues y, ChunkPlace place, double maskBelow, Index length, Index tokenCount,
                TokenPartial* tokens) {
    const Index first = place.first;
    const Index lane = threadIdx.x % warpThreads;
    for (Index run = first / length + threadInGrid() / warpThreads; run * length < first + x.count;
         run += threadsInGrid() / warpThreads) {
        TokenPartial sums;
        const Index end = std::min((run + 1) * length - first, x.count);
        for (Index i = std::max<Index>(run * length - first, 0) + lane; i < end; i += warpThreads) {
            const double a = loadValue(x, i);
            const double b = loadValue(y, i);
            if (!std::isfinite(a) || !std::isfinite(b) || fmin(a, b) <= maskBelow || place.hasGapAt(i))
                continue;
            const double d = relate(x, y, i, a, b).distance;
            sums.merge({1, d * d, a * a + b * b});
        }
        mergeWarp(sums);
        if (TokenPartial& token = tokens[run % tokenCount]; lane == 0) {
            atomicAdd(&token.compared, sums.compared);
            atomicAdd(&token.differenceSquares, sums.differenceSquares);
            atomicAdd(&token.valueSquares, sums.valueSquares);
        }
    }
}

struct RowSum {
    double value = 0;

    __device__ void merge(const RowSum& other) { value += other.value; }
};

/// A warp takes each row.
__global__ void __launch_bounds__(blockThreads, 2)
    suspectKernel(DeviceValues x, DeviceValues y, ChunkPlace place, double maskBelow, Index length, double limit,
                  Counter* suspects) {
    const Index lane = threadIdx.x % warpThreads;
    Counter found = 0;
    for (Index first = threadInGrid() / warpThreads * length; first < x.count;
         first += threadsInGrid() / warpThreads * length) {
        if (place.hasGapAt(first)) // a gap is whole rows
            continue;
        RowSum squares;
        for (Index i = first + lane; i < first + length; i += warpThreads)
            if (const double a = loadValue(x, i), b = loadValue(y, i);
                std::isfinite(a + b) && !(fmin(a, b) <= maskBelow))
                squares.value += a * a;
        mergeWarp(squares);
        const double size = std::sqrt(squares.value / static_cast<double>(length));
        for (Index i = first + lane; i < first + length; i += warpThreads) {
            const double a = loadValue(x, i);
            const double b = loadValue(y, i);
            if (!(fmin(a, b) <= maskBelow))
                found += std::abs(b - a) > limit * std::fmax(std::fmax(std::abs(a), std::abs(b)), size) ? 1 : 0;
        }
    }
    if (found > 0)
        atomicAdd(suspects, found);
}

bool suitsFloat(double tolerance) {
    return tolerance == 0 || (tolerance > 1e-30 && tolerance < 1e18);
}

} // namespace

void launchDiff(const Queue& queue, const DeviceValues& x, const DeviceValues& y, const ChunkPlace& place,
                const DiffSettings& settings, const DiffOutputs& outputs) {
    const std::optional<FloatFormat>& format = settings.ulpFormat;
    const bool inFloat = isCommon(x.type) && isCommon(y.type) && suitsFloat(settings.rtol) &&
                         suitsFloat(settings.atol) && (!format || format->mantissaBits <= 23);
    const Arguments arguments{x,
                              y,
                              place,
                              settings.omission.maskBelow,
                              settings.rtol,
                              settings.atol,
                              inFloat ? static_cast<float>(settings.rtol * (1 - margin)) : 0,
                              inFloat ? static_cast<float>(settings.atol * (1 - margin)) : 0,
                              isInteger(x.type) && isInteger(y.type) ? 0x1p52 : infinity,
                              inFloat && format ? Steps<float>(*format) : Steps<float>(),
                              format ? Steps<double>(*format) : Steps<double>(),
                              outputs};
    const Index blocks = blocksFor(queue, x.count / packSize);
    if (!inFloat)
        return launch(anyDiffKernel, queue, blocks, 0, arguments);
    withCommonType(x.type, [&](auto xType) {
        withCommonType(y.type, [&](auto yType) {
            launch(packDiffKernel<decltype(xType)::value, decltype(yType)::value>, queue, blocks, 0, arguments);
        });
    });
}

void launchSuspects(const Queue& queue, const DeviceValues& x, const DeviceValues& y, const ChunkPlace& place,
                    const DiffSettings& settings, Counter* suspects) {
    launch(suspectKernel, queue, blocksFor(queue, x.count / settings.rowLength * warpThreads), 0, x, y, place,
           settings.omission.maskBelow, settings.rowLength, settings.suspectLimit, suspects);
}

void launchTokens(const Queue& queue, const DeviceValues& x, const DeviceValues& y, const ChunkPlace& place,
                  const DiffSettings& settings, TokenPartial* tokens) {
    launch(tokenKernel, queue, blocksFor(queue, (x.count / settings.tokenLength + 2) * warpThreads), 0, x, y, place,
           settings.omission.maskBelow, settings.tokenLength, settings.tokenCount, tokens);
}

} // namespace ts::gpu
