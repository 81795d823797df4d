#include "core/compute/Chunks.h"
#include "core/compute/Pooler.h"
#include "core/cpu/Batches.h"
#include "core/cpu/CpuBackend.h"
#include "core/results/InMemory.h"
#include "core/results/SavedResult.h"

#include <algorithm>

namespace ts::results {
namespace {

Interval binnable(Interval range) {
    return range.low < range.high ? range
           : range.low == range.high
               ? Interval{range.low - 0.5 - std::abs(range.low) / 2, range.high + 0.5 + std::abs(range.high) / 2}
               : Interval{0, 1};
}

std::array<Stats, 2> statsOfSides(ScanRequest request, const Backend& backend, const Control& control) {
    if (!request.omission.isActive())
        return {backend.stats(*request.baseline, control), backend.stats(*request.target, control)};
    request.wantsStats = true;
    const std::array<Stats, 3> stats = backend.scan(request, control).stats;
    return {stats[Baseline], stats[Target]};
}

void countBins(const PairRow& row, Preview& preview, const Backend& backend, const Control& control) {
    ScanRequest request{reshaped(row.baseline, row.target->shape()), row.target, Box::whole(row.target->shape())};
    request.omission = row.omission();
    const Demand twice{PassKind::Scan, 2};
    const std::array leases{backend.keep(request.baseline, twice, control),
                            backend.keep(request.target, twice, control)};
    Interval values;
    for (const Stats& stats : statsOfSides(request, backend, control))
        values.include({stats.low, stats.high});
    const double reach = row.metrics->finite ? std::min(static_cast<double>(row.metrics->finite->maxAbs), 1e308) : 0;
    request.valueBins = {preview.values = binnable(values), Preview::bins};
    request.differenceBins = {preview.differences = binnable({-reach, reach}), Preview::bins};
    preview.histograms = backend.scan(request, control).histograms;
}

bool hasCells(const PairRow& row) {
    return row.metrics && row.target->count() > 0;
}

} // namespace

void pool(const PairRow& row, Preview& preview, const Control& control) {
    const Index count = row.target->count();
    const Index columns = squeezed(row.target->shape()).empty() ? 1 : squeezed(row.target->shape()).back();
    preview.cell = {divideUp(count / columns, Preview::longestSide), divideUp(columns, Preview::longestSide)};
    const Index height = divideUp(count / columns, preview.cell[0]);
    const Index width = divideUp(columns, preview.cell[1]);
    std::vector<double> cells(2 * height * width);
    std::vector<double> worst(height * width, -1);
    const Omission omission = row.omission();
    const auto blank = std::bit_cast<double>(blankBits);
    ChunkBuffer buffer;
    std::array<std::vector<double>, 2> values;
    for (Index first = 0, line = 0, column = 0; first < count; first += pieceElements) {
        control.check();
        for (const Side side : {Side::Baseline, Side::Target}) {
            std::vector<double>& own = values[static_cast<std::size_t>(side)];
            own.resize(std::min(pieceElements, count - first));
            bestKernels().widen(buffer.read(*row.tensorOf(side), first, std::ssize(own)), own.data());
        }
        for (std::size_t i = 0; i < values[0].size(); ++i) {
            const Gap gap = omission.gapAt(first + static_cast<Index>(i), values[0][i], values[1][i]);
            const double d = DifferenceRule{DifferenceKind::Absolute}(values[0][i], values[1][i]);
            const double badness = isInBaseline(gap) && isInTarget(gap) ? -0.5
                                   : gap != Gap::None || std::isnan(d)  ? infinity
                                                                        : std::min(d, 1e308);
            if (const Index cell = line / preview.cell[0] * width + column / preview.cell[1]; badness > worst[cell]) {
                worst[cell] = badness;
                cells[cell] = isInBaseline(gap) ? blank : values[0][i];
                cells[height * width + cell] = isInTarget(gap) ? blank : values[1][i];
            }
            line += ++column == columns ? 1 : 0;
            column = column == columns ? 0 : column;
        }
    }
    preview.heatmaps = inMemory(DType::F64, {2, height, width}, std::move(cells));
}

void addHistograms(SavedResult& result, const Backend& backend, const Control& control) {
    const std::vector<PairRow>& rows = result.comparison.rows;
    std::vector<Index> sizes(rows.size());
    std::ranges::transform(rows, sizes.begin(),
                           [](const PairRow& row) { return hasCells(row) ? row.target->count() : -1; });
    const auto work = [&](std::size_t row, const Control& inner) {
        countBins(rows[row], result.previews[row], backend, inner.quiet());
    };
    runInBatches({.sizes = std::move(sizes), .work = work}, control);
}

void addHeatmaps(SavedResult& result, std::uint64_t budgetBytes, const Control& control) {
    const std::vector<PairRow>& rows = result.comparison.rows;
    std::vector<Index> sizes(rows.size(), -1);
    const auto choose = [&](std::size_t row) {
        if (!hasCells(rows[row]) || sizes[row] >= 0)
            return;
        const std::uint64_t most =
            2 * sizeof(double) * std::min(rows[row].target->count(), Preview::longestSide * Preview::longestSide);
        if (most <= budgetBytes) {
            budgetBytes -= most;
            sizes[row] = rows[row].target->count();
        }
    };
    if (const std::optional<std::size_t> origin = result.comparison.origin())
        choose(*origin);
    for (std::size_t row = 0; row < rows.size(); ++row)
        if (rows[row].status == Status::Failed)
            choose(row);
    const auto work = [&](std::size_t row, const Control& inner) { pool(rows[row], result.previews[row], inner); };
    runInBatches({.sizes = std::move(sizes), .work = work}, control);
}

} // namespace ts::results
