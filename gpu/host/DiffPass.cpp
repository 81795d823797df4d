#include "core/compute/Chunks.h"
#include "gpu/host/Passes.h"
#include "gpu/host/SurveyPass.h"

#include <numeric>

namespace ts::gpu {
namespace {

void addHistogram(Pipeline& pipeline, std::span<Counter> bins, const DiffPartial& partial, DiffSums& sums) {
    std::vector<Index> counts;
    if (partial.maxD > 0) {
        // A difference that was rounded to float may lie one bin further out.
        const int first = LogHistogram::binOf(partial.leastD) - 1;
        const std::span<const Counter> fetched =
            pipeline.fetch(bins.subspan(first, LogHistogram::binOf(partial.maxD) + 2 - first));
        pipeline.wait();
        counts.assign(fetched.begin(), fetched.end());
        sums.histogram.addBins(first, std::span<const Index>(counts), std::min(partial.leastD, partial.maxD),
                               partial.maxD);
    }
    sums.histogram.addZeros(sums.compared - std::reduce(counts.begin(), counts.end()));
}

DiffSums sumsOf(const DiffPartial& partial, const MaskSums& masks, const DiffTotals& totals) {
    const NonFiniteCounts<Counter>& counts = totals.nonFinite;
    DiffSums sums{.baselineNan = static_cast<Index>(counts.baselineNan),
                  .baselineInf = static_cast<Index>(counts.baselineInf),
                  .targetNan = static_cast<Index>(counts.targetNan),
                  .targetInf = static_cast<Index>(counts.targetInf),
                  .nonFiniteEqual = static_cast<Index>(counts.equal),
                  .nonFiniteMismatch = static_cast<Index>(counts.mismatch),
                  .masks = masks,
                  .nonFiniteInGaps = static_cast<Index>(counts.inGaps),
                  .sumXX = partial.xx,
                  .sumYY = partial.yy,
                  .sumXY = partial.xy,
                  .sumDD = partial.dd,
                  .sumD = partial.d,
                  .largest = partial.largest,
                  .beyondTolerance = partial.beyondTolerance,
                  .maxUlp = partial.maxUlp};
    for (const Counter key : totals.firstMismatches)
        if (key != 0)
            sums.firstNonFiniteMismatches.push_back(static_cast<Index>(~key));
    return sums;
}

} // namespace

std::optional<DiffSums> diffOnGpu(Pipeline& pipeline, const Input& baseline, const Input& target,
                                  const DiffSettings& settings, const Control& control) {
    const Tensor& x = baseline.tensor;
    const Tensor& y = target.tensor;
    const Omission& omission = settings.omission;
    Partials<DiffPartial> partials(pipeline);
    Partials<MaskSums> masks(pipeline);
    const std::span<Gap> gaps = omission.gaps ? pipeline.table(*omission.gaps) : std::span<Gap>();
    const std::span<DiffTotals> totals = pipeline.zeros<DiffTotals>(1);
    const std::span<Counter> histogram = pipeline.zeros<Counter>(histogramBins);
    const std::span<TokenPartial> tokens = pipeline.zeros<TokenPartial>(settings.tokenCount);
    std::optional<SurveyPass> survey;
    if (settings.countsSuspects(x.type(), y.type()) && y.count() > 0)
        survey.emplace(pipeline, x, y, settings);
    const std::span<double> columns = survey ? survey->columnSquares() : std::span<double>();

    const auto queueChunk = [&](Slot& slot, Index first, Index count) {
        const DeviceValues xs = pipeline.valuesOf(slot, 0, baseline, first, count);
        PairChunk chunk(xs, pipeline.valuesOf(slot, 1, target, first, count), first, omission, gaps.data());
        if (count >= packSize && goesInPacks(x.type(), y.type(), settings))
            chunk.summaries =
                reinterpret_cast<PackSummary*>(slot.work[0].reserve(count / packSize * sizeof(PackSummary)));
        launchDiff(slot.queue, chunk, settings,
                   {partials.of(slot), masks.of(slot), totals.data(), histogram.data(), columns.data(),
                    static_cast<unsigned>(columns.size())});
        if (settings.tokenCount > 0)
            launchTokens(slot.queue, chunk, settings, tokens.data());
        if (survey)
            survey->add(slot, chunk, totals.data());
    };
    pipeline.runOver(y.count(), pipeline.chunkElements(baseline.isInPlace() && target.isInPlace()),
                     survey ? settings.rowLength : 1, control, queueChunk);

    partials.fetch(pipeline);
    masks.fetch(pipeline);
    const DiffTotals& total = pipeline.fetch(totals).front();
    const std::span<const TokenPartial> tokenSums = pipeline.fetch(tokens);
    if (survey)
        survey->fetch();
    pipeline.wait();
    if (total.untame != 0)
        return std::nullopt;

    const DiffPartial partial = partials.total();
    DiffSums sums = sumsOf(partial, masks.total(), total);
    sums.compared = (omission.gaps ? omission.countOf(Gap::None) : y.count()) - sums.nonFiniteEqual -
                    sums.nonFiniteMismatch - sums.masks.count();
    if (partial.maxPosition >= y.count() || !(partial.maxD < infinity) ||
        (partial.maxD > 0 && !(partial.leastD > 0 && partial.leastD < 2 * partial.maxD)))
        throw CudaError("the GPU gave a result that cannot be");
    if (survey) {
        sums.suspects = static_cast<Index>(std::min<Counter>(total.suspects, DiffSettings::mostSuspects));
        sums.survey = survey->finish(*sums.suspects);
    }
    addHistogram(pipeline, histogram, partial, sums);
    for (const TokenPartial& token : tokenSums)
        sums.tokens.push_back({static_cast<Index>(token.compared), token.differenceSquares, token.valueSquares});
    if (const Index at = partial.maxPosition; at >= 0) {
        DiffSums worst; // by the plain loop, as CUDA's hypot may differ in its last digit
        Kernels().addDiff(ChunkBuffer().read(x, at, 1), ChunkBuffer().read(y, at, 1), at, {}, worst);
        sums.offerMaximum(worst.maxD, worst.xAtMax, worst.yAtMax, at);
    }
    return sums;
}

} // namespace ts::gpu
