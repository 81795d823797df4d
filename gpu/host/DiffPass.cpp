#include "gpu/host/Passes.h"

#include "gpu/kernels/Diff.h"

#include <numeric>

namespace ts::gpu {
namespace {

void addHistogram(const DeviceArray<Counter>& bins, const DiffPartial& partial, DiffSums& sums) {
    std::vector<Index> counts;
    if (partial.maxD > 0) {
        // A difference that was rounded to float may lie one bin further out.
        const int first = LogHistogram::binOf(partial.leastD) - 1;
        const std::vector<Counter> read = bins.read(first, LogHistogram::binOf(partial.maxD) + 2 - first);
        counts.assign(read.begin(), read.end());
        sums.histogram.addBins(first, std::span<const Index>(counts), std::min(partial.leastD, partial.maxD),
                               partial.maxD);
    }
    sums.histogram.addZeros(sums.compared - std::reduce(counts.begin(), counts.end()));
}

} // namespace

std::optional<DiffSums> diffOnGpu(Pipeline& pipeline, const Tensor& baseline, const Tensor& target,
                                  const DiffSettings& settings, const Control& control) {
    const Partials<DiffPartial> partials(pipeline);
    const Partials<MaskSums> masks(pipeline);
    const Omission& omission = settings.omission;
    const DeviceArray<Gap> gaps(omission.gaps ? *omission.gaps : std::vector<Gap>(), pipeline.stream());
    const DeviceArray<DiffTotals> totalsArray(1, pipeline.stream());
    const DeviceArray<Counter> histogram(histogramBins, pipeline.stream());
    const DeviceArray<TokenPartial> tokens(settings.tokenCount, pipeline.stream());
    const DeviceArray<Counter> suspects(1, pipeline.stream());
    const bool countsSuspects = settings.countsSuspects(baseline.type(), target.type());
    pipeline.runOver(target.count(), countsSuspects ? settings.rowLength : 1, control,
                     [&](Slot& slot, Index first, Index count) {
                         const DeviceValues x = pipeline.upload(slot, 0, baseline, first, count);
                         const DeviceValues y = pipeline.upload(slot, 1, target, first, count);
                         const ChunkPlace place{first, gaps.from(0), omission.gapLength};
                         launchDiff(slot.queue, x, y, place, settings,
                                    {partials.of(slot), masks.of(slot), totalsArray.data(), histogram.data()});
                         if (settings.tokenCount > 0)
                             launchTokens(slot.queue, x, y, place, settings, tokens.data());
                         if (countsSuspects)
                             launchSuspects(slot.queue, x, y, place, settings, suspects.data());
                     });

    const DiffTotals totals = totalsArray.read().front();
    if (totals.untame != 0)
        return std::nullopt;
    const DiffPartial partial = partials.total();
    DiffSums sums{.masks = masks.total(),
                  .nonFiniteInGaps = partial.nonFiniteInGaps,
                  .sumXX = partial.xx,
                  .sumYY = partial.yy,
                  .sumXY = partial.xy,
                  .sumDD = partial.dd,
                  .sumD = partial.d,
                  .largest = partial.largest,
                  .beyondTolerance = partial.beyondTolerance,
                  .maxUlp = partial.maxUlp};
    for (std::size_t i = 0; Index * count : {&sums.baselineNan, &sums.baselineInf, &sums.targetNan, &sums.targetInf,
                                             &sums.nonFiniteEqual, &sums.nonFiniteMismatch})
        *count = static_cast<Index>(totals.nonFinite[i++]);
    for (const Counter key : totals.firstMismatches)
        if (key != 0)
            sums.firstNonFiniteMismatches.push_back(static_cast<Index>(~key));
    sums.compared = (omission.gaps ? omission.countOf(Gap::None) : target.count()) - sums.nonFiniteEqual -
                    sums.nonFiniteMismatch - sums.masks.count();
    if (const Index at = partial.maxPosition; at >= 0) {
        const auto valueOf = [at](const Tensor& tensor) { return static_cast<double>(tensor.valuesIn(at, 1).front()); };
        sums.offerMaximum(partial.maxD, valueOf(baseline), valueOf(target), at);
    }
    if (countsSuspects && target.count() > 0)
        sums.suspects = std::min(static_cast<Index>(suspects.read().front()), DiffSettings::mostSuspects);
    addHistogram(histogram, partial, sums);
    for (const TokenPartial& token : tokens.read())
        sums.tokens.push_back({static_cast<Index>(token.compared), token.differenceSquares, token.valueSquares});
    return sums;
}

} // namespace ts::gpu
