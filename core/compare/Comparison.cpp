#include "core/compare/Comparison.h"

#include "core/base/Text.h"
#include "core/cpu/Batches.h"

#include <algorithm>

namespace ts {

std::string Summary::text() const {
    return grouped(passed) + " passed, " + grouped(failed) + " failed, " + grouped(unmatched) + " unmatched" +
           (notComputed > 0 ? ", " + grouped(notComputed) + " not computed" : "");
}

Summary Comparison::summary() const {
    Summary total;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const PairRow& row = rows[i];
        ++(row.status == Status::Passed ? total.passed
           : row.countsAsFailed()       ? total.failed
           : row.isUnmatched()          ? total.unmatched
                                        : total.notComputed);
        total.errors += row.status == Status::Error ? 1 : 0;
        if (row.diverges() && !total.firstDivergence)
            total.firstDivergence = i;
    }
    return total;
}

std::vector<Problem> Comparison::allWarnings() const {
    std::vector<Problem> all = baseline->warnings;
    if (target->path != baseline->path)
        std::ranges::copy(target->warnings, std::back_inserter(all));
    std::ranges::copy(warnings, std::back_inserter(all));
    const Summary total = summary();
    if (total.unmatched > 0) {
        const auto onlyBaseline = std::ranges::count(rows, Status::OnlyBaseline, &PairRow::status);
        all.push_back(
            {.cause = counted(total.unmatched, "unmatched tensor") + ": " + grouped(onlyBaseline) +
                      " only in the baseline, " + grouped(total.unmatched - onlyBaseline) + " only in the target",
             .remedy =
                 onlyBaseline > 0 && onlyBaseline < total.unmatched ? "--map pairs tensors whose names differ" : ""});
    }
    if (total.passed + total.failed + total.notComputed == 0)
        all.push_back({.cause = std::string("nothing was compared: ") +
                                (rows.empty() ? "no name passes the filter" : "no tensor has a partner")});
    return all;
}

std::vector<std::string> Comparison::inputs() const {
    std::vector<std::string> files = baseline->files;
    std::ranges::copy(target->files, std::back_inserter(files));
    if (!options.pairing.map.path().empty())
        files.push_back(options.pairing.map.path());
    return files;
}

int Comparison::exitStatus() const {
    const Summary total = summary();
    if (total.errors > 0)
        return 2;
    return total.failed > 0 || total.passed == 0 || (options.strict && total.unmatched > 0) ? 1 : 0;
}

Comparison planComparison(DumpPtr baseline, DumpPtr target, CompareOptions options) {
    Comparison comparison{.baseline = std::move(baseline), .target = std::move(target), .options = std::move(options)};
    const CompareOptions& chosen = comparison.options;
    comparison.rows = pairDumps(*comparison.baseline, *comparison.target, chosen.pairing, comparison.warnings);
    std::erase_if(comparison.rows, [&](const PairRow& row) {
        return (chosen.filter && !chosen.filter->matches(row.name)) ||
               (chosen.exclude && chosen.exclude->matches(row.name));
    });
    return comparison;
}

void measure(PairRow& row, const CompareOptions& options, const Backend& backend, const Control& control) {
    try {
        row.metrics =
            std::make_shared<Metrics>(measurePair(*row.baseline, *row.target, options.measuring, backend, control));
        judge(row, options.criteria);
    } catch (const std::exception& error) {
        row.problem = std::make_shared<Problem>(problemOf(error, {}, "tensor '" + row.name + "'"));
        row.status = Status::Error;
    }
}

std::vector<Index> pendingSizes(const std::vector<PairRow>& rows) {
    std::vector<Index> sizes(rows.size());
    std::ranges::transform(rows, sizes.begin(),
                           [](const PairRow& row) { return row.status == Status::Pending ? row.target->count() : -1; });
    return sizes;
}

void measureAll(Comparison& comparison, const Backend& backend, const Control& control) {
    const auto work = [&](std::size_t row, const Control& inner) {
        measure(comparison.rows[row], comparison.options, backend, inner);
    };
    runInBatches({.sizes = pendingSizes(comparison.rows), .work = work}, control);
}

} // namespace ts
