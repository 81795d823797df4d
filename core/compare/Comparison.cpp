#include "core/compare/Comparison.h"

#include "core/base/Text.h"
#include "core/compare/Remarks.h"
#include "core/cpu/Batches.h"

#include <algorithm>

namespace ts {
namespace {

void checkReplicas(PairRow& row, const Backend& backend, const Control& control) {
    constexpr double tolerance = 1e-6;
    std::map<std::pair<Side, Index>, std::optional<double>> found;
    for (const Alignment::SideReplica& replica : row.alignment->replicas) {
        std::optional<double> gap;
        if (replica.tensor->shape() == replica.original->shape()) {
            const DiffSums sums = backend.diff(*replica.original, *replica.tensor, {}, control);
            if (sums.maxD <= tolerance && sums.nonFiniteMismatch == 0)
                continue;
            gap = std::max(static_cast<double>(sums.maxD), 0.0);
        }
        if (!replica.hasDims)
            throw Error({.cause = "the " + std::string(keyOf(replica.side)) +
                                  "'s ranks differ, and it has no dims to join them by",
                         .remedy = "give them, as in --dims 'NAME=t h[tp]'"});
        std::optional<double>& worst = found.emplace(std::pair(replica.side, replica.rank), gap).first->second;
        worst = worst && gap ? std::max(worst, gap) : std::nullopt;
    }
    for (const auto& [replica, gap] : found)
        row.replicaMismatches.push_back({replica.first, replica.second, gap});
}

} // namespace

std::string Summary::text() const {
    const auto ofWhich = [](Index count, const std::string& what) {
        return count > 0 ? " (" + grouped(count) + " " + what + ")" : "";
    };
    return grouped(passed) + " passed" + ofWhich(vacuous, "with no value to compare") + ", " + grouped(failed) +
           " failed" + ofWhich(errors, "could not be read") + ", " + grouped(unmatched) + " unmatched" +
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
        total.vacuous += row.status == Status::Passed && row.metrics->compared == 0 ? 1 : 0;
        total.errors += row.status == Status::Error ? 1 : 0;
        if (row.diverges() && !total.firstDivergence)
            total.firstDivergence = i;
    }
    return total;
}

bool Comparison::hasPlainFailure() const {
    return !std::ranges::all_of(plainDifferences, &PlainDifference::isExpected) &&
           (options.request.strict || baseline->hasSteps() || target->hasSteps());
}

std::string Comparison::plainVerdict() const {
    const Index count = std::ssize(plainDifferences);
    if (count == 0)
        return {};
    return counted(count, "plain value") + (count == 1 ? " differs" : " differ") +
           (hasPlainFailure() ? ", which fails the comparison" : "");
}

std::vector<Problem> Comparison::allWarnings() const {
    std::vector<Problem> all = baseline->warnings;
    if (target->path != baseline->path)
        std::ranges::copy(target->warnings, std::back_inserter(all));
    std::ranges::copy(warnings, std::back_inserter(all));
    std::ranges::move(warningsOn(rows), std::back_inserter(all));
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

std::string Comparison::verdict() const {
    if (const std::optional<std::size_t> origin = originOf(rows))
        return originText(rows[*origin]);
    return std::ranges::any_of(rows, &PairRow::diverges) ? "No single tensor introduces the error." : "";
}

std::string Comparison::orderCaveat() const {
    const std::string& format = leaderOf(*baseline, *target).format;
    const bool isSorted = format == "safetensors" || format == "hdf5" || format == "folder" || format == "index";
    return isSorted && rows.size() > 1 && originOf(rows)
               ? "The rows are in the order of their names, which may not be that of execution."
               : "";
}

void Comparison::judgeBy(const CompareRequest& request) {
    options.criteria = request.options().criteria;
    options.request = request;
    for (PairRow& row : rows)
        if (row.metrics)
            judge(row, options.criteria);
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
    return total.failed > 0 || total.passed == 0 || hasPlainFailure() || (options.request.strict && total.unmatched > 0)
               ? 1
               : 0;
}

Comparison planComparison(const DumpPtr& baseline, const DumpPtr& target, CompareOptions options) {
    const auto [x, y] = asChosen(baseline, target, options.request.dequantising, options.pairing.map);
    Comparison comparison{.baseline = x, .target = y, .options = std::move(options)};
    const CompareOptions& chosen = comparison.options;
    comparison.rows = pairDumps(*comparison.baseline, *comparison.target, chosen.pairing, comparison.warnings);
    comparison.plainDifferences =
        plainDifferences(*comparison.baseline, *comparison.target, chosen.pairing, comparison.warnings);
    return comparison;
}

void measure(PairRow& row, const CompareOptions& options, const Backend& backend, const Control& control) {
    try {
        MeasureOptions measuring = options.request.measuring;
        if (row.alignment) {
            checkReplicas(row, backend, control.quiet());
            measuring.tokenAxis = row.alignment->tokenAxis;
        }
        if (!row.isComparable())
            return;
        row.known = withMaskedEntries(row.known, row.baseline.get(), row.target.get());
        row.metrics =
            std::make_shared<Metrics>(measurePair(*row.baseline, *row.target, measuring, backend, control, row.known));
        judge(row, options.criteria);
    } catch (const std::exception& error) {
        row.fail(problemOf(error, {}, row.place()));
    }
}

std::vector<Index> pendingSizes(const std::vector<PairRow>& rows) {
    std::vector<Index> sizes(rows.size());
    std::ranges::transform(rows, sizes.begin(), [](const PairRow& row) {
        return row.status == Status::Pending || (row.status == Status::ShapeMismatch && row.alignment)
                   ? row.target->count()
                   : -1;
    });
    return sizes;
}

void measureRows(Comparison& comparison, const Backend& backend, const Control& control) {
    const auto work = [&](std::size_t row, const Control& inner) {
        measure(comparison.rows[row], comparison.options, backend, inner);
    };
    runInBatches({.sizes = pendingSizes(comparison.rows), .work = work}, control);
}

void measureAll(Comparison& comparison, const Backend& backend, const Control& control) {
    measureRows(comparison, backend, control.part(0, 0.7));
    findHints(comparison.rows, control.part(0.7, 1));
    assignCauses(comparison.rows);
}

} // namespace ts
