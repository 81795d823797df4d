// The fused diff of f32, f16 and bf16, a pack at a time and in float. It declines a pack that float cannot do exactly
// enough, or in which a position is left out or not finite.
#include "gpu/kernels/DiffParts.cuh"

#include <numeric>

namespace ts::gpu {
namespace {

struct PackArguments {
    PairChunk chunk;
    /// A little below the true ones.
    float lowRtol;
    float lowAtol;
    Steps<float> steps;
    /// How many threads work. If it can, it is such that each stays in its columns.
    unsigned stride;
    bool keepsColumns;
    DiffOutputs outputs;
};

constexpr float margin = 4 * std::numeric_limits<float>::epsilon();

struct FloatSums {
    float xx = 0, yy = 0, xy = 0, dd = 0, d = 0;
};

/// One thread's work.
class PackDiffer {
public:
    /// `toBeat` is the block's largest difference so far, as bits.
    __device__ PackDiffer(const PackArguments& arguments, const BlockHistogram& histogram, unsigned& toBeat)
        : m_arguments(arguments), m_histogram(histogram), m_toBeat(toBeat) {}

    /// Adds the pack, or declines it and adds nothing.
    __device__ PackSummary add(const Pack<float>& x, const Pack<float>& y, unsigned index) {
        FloatSums sums;
        float largestGap = 0, largestX = 0, largestY = 0;
        unsigned belowLeast = ~0U;
        int perhapsBeyond = 0, surelyBeyond = 0;
        Pack<float> d;
#pragma unroll
        for (int i = 0; i < packSize; ++i) {
            d[i] = fabsf(y[i] - x[i]);
            sums = {sums.xx + x[i] * x[i], sums.yy + y[i] * y[i], sums.xy + x[i] * y[i], sums.dd + d[i] * d[i],
                    sums.d + d[i]};
            largestGap = fmaxf(largestGap, d[i]);
            largestX = fmaxf(largestX, fabsf(x[i]));
            largestY = fmaxf(largestY, fabsf(y[i]));
            belowLeast = std::min(belowLeast, bitsAs<unsigned>(d[i]) - 1); // zero wraps to the top
            // A count at a slightly lower and at a slightly higher tolerance shows whether rounding could change it.
            const float tolerance = m_arguments.lowRtol * fabsf(x[i]) + m_arguments.lowAtol;
            perhapsBeyond += d[i] > tolerance ? 1 : 0;
            surelyBeyond += d[i] > tolerance * (1 + 2 * margin) ? 1 : 0;
        }
        const auto least = bitsAs<float>(belowLeast + 1);
        const float largest = fmaxf(largestX, largestY);
        const auto isTiny = [](float magnitude, float limit) { return magnitude > 0 && magnitude < limit; };
        if (!(sums.xx + sums.yy < 1e36F) || isTiny(largestX, 1e-14F) || isTiny(largestY, 1e-14F) ||
            isTiny(largestGap, 1e-14F) || isTiny(least, 1e-30F) || perhapsBeyond != surelyBeyond ||
            (-largest <= m_arguments.chunk.maskBelow && hasMask(x, y)))
            return {-1};

        m_recent = {m_recent.xx + sums.xx, m_recent.yy + sums.yy, m_recent.xy + sums.xy, m_recent.dd + sums.dd,
                    m_recent.d + sums.d};
        m_largest = fmaxf(m_largest, largest);
        m_beyondTolerance += surelyBeyond;
        m_belowLeast = std::min(m_belowLeast, belowLeast);
#pragma unroll
        for (int i = 0; i < packSize; ++i)
            m_columns[i] += x[i] * x[i];
        if (largestGap > 0) {
            m_arguments.steps.sharesExponents() ? countSteps<false>(x, y) : countSteps<true>(x, y);
            countGaps(d, least >= BlockHistogram::least && largestGap < BlockHistogram::beyond);
        }
        // Differences that tie in float may not in double. Of zeros, only a thread's first can be the first of all.
        if (bitsAs<unsigned>(largestGap) >= m_toBeat && (largestGap > 0 || m_partial.maxPosition < 0)) {
            atomicMax(&m_toBeat, bitsAs<unsigned>(largestGap));
#pragma unroll
            for (int i = 0; i < packSize; ++i)
                if (d[i] == largestGap)
                    m_partial.offerMaximum(fabs(double{y[i]} - x[i]), m_arguments.chunk.first + index + i);
        }
        return {sums.xx, largestGap};
    }

    /// Moves the float sums into doubles, which must be done before they have a few hundred terms.
    __device__ void settle() {
        m_partial.xx += m_recent.xx;
        m_partial.yy += m_recent.yy;
        m_partial.xy += m_recent.xy;
        m_partial.dd += m_recent.dd;
        m_partial.d += m_recent.d;
        m_recent = {};
    }

    /// `index` is a position in the columns of the packs since the last call.
    __device__ void handInColumns(unsigned index) {
        const DiffOutputs& outputs = m_arguments.outputs;
        unsigned place = index % outputs.columnPlaces;
#pragma unroll
        for (float& squares : m_columns) {
            if (squares > 0)
                atomicAdd(&outputs.columnSquares[place], double{squares});
            squares = 0;
            place = place + 1 == outputs.columnPlaces ? 0 : place + 1;
        }
    }

    __device__ DiffPartial partial() {
        settle();
        m_partial.leastD = m_belowLeast == ~0U ? infinity : bitsAs<float>(m_belowLeast + 1);
        m_partial.maxUlp = m_steps;
        m_partial.beyondTolerance = m_beyondTolerance;
        m_partial.largest = m_largest;
        return m_partial;
    }

private:
    __device__ bool hasMask(const Pack<float>& x, const Pack<float>& y) const {
        float lowest = 0;
#pragma unroll
        for (int i = 0; i < packSize; ++i)
            lowest = fminf(lowest, fminf(x[i], y[i]));
        return lowest <= m_arguments.chunk.maskBelow;
    }

    template <bool mindsSubnormals> __device__ void countSteps(const Pack<float>& x, const Pack<float>& y) {
#pragma unroll
        for (int i = 0; i < packSize; ++i)
            m_steps = std::max(m_steps, m_arguments.steps.between<mindsSubnormals>(x[i], y[i]));
    }

    __device__ void countGaps(const Pack<float>& gaps, bool areUsual) const {
        if (areUsual) {
#pragma unroll
            for (const float gap : gaps)
                m_histogram.addUsual(gap);
        } else {
#pragma unroll
            for (const float gap : gaps)
                m_histogram.add(gap);
        }
    }

    const PackArguments& m_arguments;
    const BlockHistogram& m_histogram;
    unsigned& m_toBeat;
    DiffPartial m_partial;
    FloatSums m_recent;
    Pack<float> m_columns{};
    float m_largest = 0;
    unsigned m_belowLeast = ~0U;
    unsigned m_steps = 0;
    unsigned m_beyondTolerance = 0;
};

template <DType xType, DType yType>
__global__ void __launch_bounds__(blockThreads, 2) packDiffKernel(const __grid_constant__ PackArguments arguments) {
    __shared__ BlockHistogram::Memory bins;
    __shared__ unsigned toBeat;
    if (threadIdx.x == 0)
        toBeat = 0;
    const PairChunk& chunk = arguments.chunk;
    const BlockHistogram histogram(bins, arguments.outputs.histogram);
    PackDiffer differ(arguments, histogram, toBeat);
    const unsigned packs = chunk.count / packSize;
    // The next packs are on their way while these are worked on.
    unsigned next = threadInGrid() < arguments.stride ? threadInGrid() : packs;
    StoredPack<xType> nextX = loadStored<xType>(chunk.x.data, std::min(next, packs - 1));
    StoredPack<yType> nextY = loadStored<yType>(chunk.y.data, std::min(next, packs - 1));
    for (unsigned turn = 1; next < packs; ++turn) {
        const Pack<float> x = unpack<xType>(nextX);
        const Pack<float> y = unpack<yType>(nextY);
        const unsigned pack = next;
        next += arguments.stride;
        if (next < packs) {
            nextX = loadStored<xType>(chunk.x.data, next);
            nextY = loadStored<yType>(chunk.y.data, next);
        }
        const PackSummary summary =
            chunk.hasGapIn(pack * packSize, packSize) ? PackSummary{-1} : differ.add(x, y, pack * packSize);
        chunk.summaries[pack] = summary;
        if (summary.isDeclined())
            arguments.outputs.totals->anyDeclined = 1;
        if (turn % 16 == 0)
            differ.settle();
        if (arguments.outputs.columnSquares && (!arguments.keepsColumns || next >= packs))
            differ.handInColumns(pack * packSize);
    }
    mergeBlock(differ.partial(), arguments.outputs.partials);
    histogram.flush();
}

bool suitsFloat(double tolerance) {
    return tolerance == 0 || (tolerance > 1e-30 && tolerance < 1e18);
}

} // namespace

bool goesInPacks(DType x, DType y, const DiffSettings& settings) {
    return isCommon(x) && isCommon(y) && suitsFloat(settings.rtol) && suitsFloat(settings.atol) &&
           (!settings.ulpFormat || settings.ulpFormat->mantissaBits <= 23);
}

void launchPackDiff(const Queue& queue, const PairChunk& chunk, const DiffSettings& settings,
                    const DiffOutputs& outputs) {
    // Each block ends by handing in thousands of sums, so there are only as many as the GPU runs at once.
    const Index blocks = std::clamp<Index>(blocksFor(queue, chunk.count / packSize / 4), 1, queue.blocks / 2);
    const Index threads = blocks * blockThreads;
    const Index period = outputs.columnSquares ? std::lcm<Index>(settings.rowLength, packSize) / packSize : 1;
    const PackArguments arguments{chunk,
                                  static_cast<float>(settings.rtol * (1 - margin)),
                                  static_cast<float>(settings.atol * (1 - margin)),
                                  settings.ulpFormat ? Steps<float>(*settings.ulpFormat) : Steps<float>(),
                                  static_cast<unsigned>(period <= threads ? threads / period * period : threads),
                                  period <= threads,
                                  outputs};
    withCommonType(chunk.x.type, [&](auto xType) {
        withCommonType(chunk.y.type, [&](auto yType) {
            launch<packDiffKernel<decltype(xType)::value, decltype(yType)::value>>(queue, blocks, 0, arguments);
        });
    });
}

} // namespace ts::gpu
