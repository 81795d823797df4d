// The diff element by element, for the packs that PackDiff.cu declines and the dtypes that it does not take. Masks,
// padding and what is not finite are sorted out in Real, and only the values that are compared are summed in double.
#include "gpu/kernels/DiffParts.cuh"

namespace ts::gpu {
namespace {

struct ElementArguments {
    PairChunk chunk;
    double rtol;
    double atol;
    /// Integers are exact only below 2^53.
    double largestTame;
    Steps<double> steps;
    DiffOutputs outputs;
};

struct Relation {
    double distance;
    double product;
};

/// |y - x| and xy. `a` and `b` are what loadAs() gives, which of complex values is only the magnitude.
template <class Real> __device__ Relation relate(const PairChunk& chunk, Index index, double a, double b) {
    if (std::is_same_v<Real, float> || (!isComplex(chunk.x.type) && !isComplex(chunk.y.type)))
        return {fabs(b - a), a * b};
    const auto partOf = [index](const DeviceValues& values, double whole, Index part) -> double {
        if (values.type == DType::C64)
            return storedAt<float>(values, 2 * index + part);
        return values.type == DType::C128 ? storedAt<double>(values, 2 * index + part) : part == 0 ? whole : 0;
    };
    const std::array x{partOf(chunk.x, a, 0), partOf(chunk.x, a, 1)};
    const std::array y{partOf(chunk.y, b, 0), partOf(chunk.y, b, 1)};
    return {hypot(y[0] - x[0], y[1] - x[1]), x[0] * y[0] + x[1] * y[1]};
}

/// One thread's work. The whole block must finish it.
template <class Real> class ElementDiffer {
public:
    __device__ ElementDiffer(const ElementArguments& arguments, const BlockHistogram& histogram)
        : m_arguments(arguments), m_histogram(histogram) {}

    __device__ void add(unsigned index) {
        const PairChunk& chunk = m_arguments.chunk;
        const Real x = loadAs<Real>(chunk.x, index);
        const Real y = loadAs<Real>(chunk.y, index);
        const Gap gap = maskGapOf<Real>(x, y, chunk.maskBelow);
        const bool areFinite = std::isfinite(x) && std::isfinite(y);
        const bool agree = x == y || (std::isnan(x) && std::isnan(y));
        if (chunk.hasGapIn(index))
            m_nonFinite.inGaps += gap == Gap::None && !agree && !areFinite ? 1 : 0;
        else if (gap != Gap::None)
            m_masks.add(gap, x, y, chunk.first + index);
        else if (!areFinite)
            addNonFinite(x, y, agree, chunk.first + index);
        else
            addFinite(x, y, index);
    }

    __device__ void finish() {
        const DiffOutputs& outputs = m_arguments.outputs;
        const auto counts = bitsAs<std::array<unsigned, sizeof m_nonFinite / sizeof(unsigned)>>(m_nonFinite);
#pragma unroll
        for (std::size_t i = 0; i < counts.size(); ++i)
            if (counts[i] > 0)
                atomicAdd(reinterpret_cast<Counter*>(&outputs.totals->nonFinite) + i, Counter{counts[i]});
        MaskSums masks;
        masks.merge(m_masks);
        mergeBlock(masks, outputs.masks);
        mergeBlock(m_partial, outputs.partials);
    }

private:
    __device__ void addFinite(double x, double y, unsigned index) {
        const DiffOutputs& outputs = m_arguments.outputs;
        const double largest = fmax(fabs(x), fabs(y));
        if (std::is_same_v<Real, double> &&
            (!isTame(fabs(x)) || !isTame(fabs(y)) || largest > m_arguments.largestTame)) {
            outputs.totals->untame = 1;
            return;
        }
        const auto [d, product] = relate<Real>(m_arguments.chunk, index, x, y);
        m_partial.merge({x * x, y * y, product, d * d, d, d, m_arguments.chunk.first + index, d > 0 ? d : infinity,
                         m_arguments.steps.between(x, y),
                         d > m_arguments.atol + rounded(m_arguments.rtol, fabs(x)) ? 1 : 0, largest});
        m_histogram.add(d);
        if (outputs.columnSquares)
            atomicAdd(&outputs.columnSquares[index % outputs.columnPlaces], x * x);
    }

    __device__ void addNonFinite(Real x, Real y, bool agree, Index position) {
        m_nonFinite.baselineNan += std::isnan(x) ? 1 : 0;
        m_nonFinite.baselineInf += std::isinf(x) ? 1 : 0;
        m_nonFinite.targetNan += std::isnan(y) ? 1 : 0;
        m_nonFinite.targetInf += std::isinf(y) ? 1 : 0;
        if (agree) {
            ++m_nonFinite.equal;
            return;
        }
        auto& kept = m_arguments.outputs.totals->firstMismatches;
        if (m_nonFinite.mismatch++ < kept.size())
            keepLargest(kept, ~static_cast<Counter>(position));
    }

    const ElementArguments& m_arguments;
    const BlockHistogram& m_histogram;
    DiffPartial m_partial;
    MaskSumsIn<Real> m_masks;
    NonFiniteCounts<unsigned> m_nonFinite{};
};

template <class Real>
__global__ void __launch_bounds__(blockThreads, 2)
    elementDiffKernel(const __grid_constant__ ElementArguments arguments) {
    __shared__ BlockHistogram::Memory bins;
    const PairChunk& chunk = arguments.chunk;
    const unsigned summarised = chunk.summaries ? chunk.count / packSize : 0;
    // The other stream may set the flag at any time, so a block asks once for all its threads.
    __shared__ bool hasWork;
    if (threadIdx.x == 0)
        hasWork = summarised * packSize < chunk.count || arguments.outputs.totals->anyDeclined != 0;
    __syncthreads();
    if (!hasWork)
        return;
    const BlockHistogram histogram(bins, arguments.outputs.histogram);
    ElementDiffer<Real> differ(arguments, histogram);
    for (unsigned pack = threadInGrid(); pack * packSize < chunk.count; pack += threadsInGrid()) {
        if (pack < summarised && !chunk.summaries[pack].isDeclined())
            continue;
#pragma unroll 1
        for (unsigned index = pack * packSize; index < std::min((pack + 1) * packSize, chunk.count); ++index)
            differ.add(index);
    }
    differ.finish();
    histogram.flush();
}

/// A warp takes each run of one token.
template <class Real>
__global__ void __launch_bounds__(blockThreads, 2)
    tokenKernel(const __grid_constant__ PairChunk chunk, Index length, Index tokenCount, TokenPartial* tokens) {
    constexpr unsigned floatTerms = 32;
    for (Index run = chunk.first / length + threadInGrid() / warpThreads; run * length < chunk.first + chunk.count;
         run += threadsInGrid() / warpThreads) {
        TokenPartial sums;
        const auto end = static_cast<unsigned>(std::min<Index>((run + 1) * length - chunk.first, chunk.count));
        for (auto i = static_cast<unsigned>(std::max<Index>(run * length - chunk.first, 0)) + threadIdx.x % warpThreads;
             i < end;) {
            Real count = 0, differences = 0, values = 0;
            for (unsigned term = 0; term < floatTerms && i < end; ++term, i += warpThreads) {
                const Real x = loadAs<Real>(chunk.x, i);
                const Real y = loadAs<Real>(chunk.y, i);
                if (!std::isfinite(x) || !std::isfinite(y) || std::fmin(x, y) <= chunk.maskBelow || chunk.hasGapIn(i))
                    continue;
                const Real size = std::fmax(std::abs(x), std::abs(y));
                if (std::is_same_v<Real, float> && size < 1e15F && (size > 1e-9F || size == 0)) {
                    ++count;
                    differences += (y - x) * (y - x);
                    values += x * x + y * y;
                } else {
                    const double d = relate<Real>(chunk, i, x, y).distance;
                    sums.merge({1, d * d, double{x} * x + double{y} * y});
                }
            }
            sums.merge({count, differences, values});
        }
        mergeWarp(sums);
        if (TokenPartial& token = tokens[run % tokenCount]; threadIdx.x % warpThreads == 0) {
            atomicAdd(&token.compared, sums.compared);
            atomicAdd(&token.differenceSquares, sums.differenceSquares);
            atomicAdd(&token.valueSquares, sums.valueSquares);
        }
    }
}

} // namespace

void launchDiff(const Queue& queue, const PairChunk& chunk, const DiffSettings& settings, const DiffOutputs& outputs) {
    if (chunk.summaries)
        launchPackDiff(queue, chunk, settings, outputs);
    const ElementArguments arguments{chunk,
                                     settings.rtol,
                                     settings.atol,
                                     isInteger(chunk.x.type) && isInteger(chunk.y.type) ? 0x1p52 : infinity,
                                     settings.ulpFormat ? Steps<double>(*settings.ulpFormat) : Steps<double>(),
                                     outputs};
    withReal(precisionFor(chunk.x.type, chunk.y.type), [&](auto real) {
        launch<elementDiffKernel<decltype(real)>>(queue, blocksFor(queue, divideUp(chunk.count, packSize)), 0,
                                                  arguments);
    });
}

void launchTokens(const Queue& queue, const PairChunk& chunk, const DiffSettings& settings, TokenPartial* tokens) {
    withReal(precisionFor(chunk.x.type, chunk.y.type), [&](auto real) {
        launch<tokenKernel<decltype(real)>>(queue,
                                            blocksFor(queue, (chunk.count / settings.tokenLength + 2) * warpThreads), 0,
                                            chunk, settings.tokenLength, settings.tokenCount, tokens);
    });
}

} // namespace ts::gpu
