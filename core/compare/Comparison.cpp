#include "core/compare/Comparison.h"

#include "core/base/Text.h"
#include "core/compare/KnownGoodRun.h"
#include "core/compare/ModelSettings.h"
#include "core/compare/Remarks.h"
#include "core/cpu/Batches.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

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

std::string remedyForUnmatched(const std::vector<PairRow>& rows, bool areOnBothSides) {
    std::optional<Index> lastPairedStep;
    for (const PairRow& row : rows)
        lastPairedStep = row.pairedBy ? std::max(lastPairedStep, row.step) : lastPairedStep;
    if (lastPairedStep == 0 && std::ranges::any_of(rows, [](const PairRow& row) { return row.step > 0; }))
        return "--concat-steps compares a generation with one pass";
    return areOnBothSides && !goBeyondNames(rows) ? "--map pairs tensors whose names differ" : "";
}

/// Of the request, or else the list in either dump's folder; empty if there is none.
std::string tokenizerPathOf(const Comparison& comparison) {
    for (const DumpPtr& dump : {comparison.baseline, comparison.target}) {
        const std::filesystem::path own = std::filesystem::path(dump->path) / TokenTexts::fileInDump;
        if (std::error_code ignored; !comparison.options.request.tokenizer && std::filesystem::exists(own, ignored))
            return own;
    }
    return comparison.options.request.tokenizer.value_or("");
}

void readTokenTexts(Comparison& comparison) try {
    std::optional<Parting>& parting = comparison.findings.parting;
    const std::string path = tokenizerPathOf(comparison);
    if (path.empty() || (!comparison.options.request.tokenizer && !parting &&
                         std::ranges::none_of(comparison.rows, &PairRow::isLogits)))
        return;
    comparison.options.texts = std::make_shared<const TokenTexts>(path);
    const Index known = comparison.options.texts->count();
    if (const auto row = std::ranges::find_if(comparison.rows, &PairRow::isLogits);
        comparison.options.request.tokenizer && row != comparison.rows.end() &&
        10 * std::abs(row->target->shape().back() - known) > known) // a vocabulary is often padded a little
        comparison.warnings.push_back({.file = path,
                                       .cause = "it has " + counted(known, "token") + " and the logits have " +
                                                grouped(row->target->shape().back()),
                                       .remedy = "check that it is this model's"});
    if (parting)
        comparison.options.texts->addTo(parting->choice);
} catch (const Error& error) {
    if (comparison.options.request.tokenizer)
        throw;
    comparison.warnings.push_back(error.problem());
}

LogitFigures logitsOf(const PairRow& row, double maskBelow, const TokenTexts* texts, const Control& control) {
    LogitFigures figures =
        measureLogits(*row.baseline, *row.target, {maskBelow, row.known.gaps, row.known.gapLength}, control);
    for (std::optional<Flip>* flip : {&figures.firstMismatch, &figures.clearFlip})
        if (texts && *flip && 2 * row.target->shape().back() > texts->count()) // a classifier's are no tokens
            texts->addTo(**flip);
    return figures;
}

} // namespace

std::string Summary::text() const {
    const auto ofWhich = [](Index count, const std::string& what) {
        return count > 0 ? " (" + grouped(count) + " " + what + ")" : "";
    };
    return grouped(passed) + " passed" + ofWhich(vacuous, "with no value to compare") + ", " + grouped(failed) +
           " failed" + ofWhich(errors, "could not be read") + ", " + grouped(unmatched) + " unmatched" +
           (notComputed > 0 ? ", " + grouped(notComputed) + " not computed" : "") +
           (coverage < 1 ? "; " + coverageText() : "");
}

std::string Summary::coverageText() const {
    return fmt::format("{:g}% of the baseline's elements were compared", std::floor(1000 * coverage) / 10);
}

Summary Comparison::summary() const {
    Summary total;
    double covered = 0;
    auto elements = static_cast<double>(findings.elementsLeftOut);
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
        const Index own = row.baseline ? row.baseline->count() : 0;
        const Index whole = row.baselineElements.value_or(own);
        elements += row.isRepeat ? 0 : static_cast<double>(whole);
        covered += row.metrics && (!row.isRepeat || own < whole) ? static_cast<double>(own) : 0;
    }
    total.coverage = elements > 0 ? std::min(covered / elements, 1.0) : total.passed > 0 ? 1 : 0;
    return total;
}

bool Comparison::hasPlainFailure() const {
    return std::ranges::any_of(plainDifferences, &PlainDifference::isSetting) ||
           (!std::ranges::all_of(plainDifferences, &PlainDifference::isExpected) &&
            (options.request.strict || baseline->hasSteps() || target->hasSteps()));
}

bool Comparison::hasFailingFinding() const {
    return (findings.parting && findings.parting->kind != Parting::Kind::NearTie) || !findings.firstLost.empty();
}

std::string Comparison::plainVerdict() const {
    const Index count = std::ssize(plainDifferences);
    if (count == 0)
        return {};
    return counted(count,
                   std::ranges::all_of(plainDifferences, &PlainDifference::isSetting) ? "setting" : "plain value") +
           (count == 1 ? " differs" : " differ") + (hasPlainFailure() ? ", which fails the comparison" : "");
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
        all.push_back({.cause = counted(total.unmatched, "unmatched tensor") + ": " + grouped(onlyBaseline) +
                                " only in the baseline, " + grouped(total.unmatched - onlyBaseline) +
                                " only in the target",
                       .remedy = remedyForUnmatched(rows, onlyBaseline > 0 && onlyBaseline < total.unmatched)});
    }
    if (total.passed + total.failed + total.notComputed == 0)
        all.push_back({.cause = std::string("nothing was compared: ") +
                                (rows.empty() ? "no name passes the filter" : "no tensor has a partner")});
    return all;
}

std::pair<std::vector<Problem>, std::vector<Problem>> Comparison::trouble() const {
    std::vector<Problem> errors;
    std::set<std::string> said; // the tensors of a model shard share one problem
    for (const PairRow& row : rows)
        if (row.problem && said.insert(row.problem->text()).second)
            errors.push_back(*row.problem);
    std::vector<Problem> others = allWarnings();
    std::erase_if(others, [&](const Problem& warning) { return said.contains(warning.text()); });
    return {errors, others};
}

void Comparison::judgeBy(const CompareRequest& request) {
    options.criteria = request.options().criteria;
    options.request = request;
    judgeRows();
}

void Comparison::judgeRows() {
    for (PairRow& row : rows)
        if (row.metrics)
            judge(row, options.criteria);
}

std::vector<std::string> Comparison::inputs() const {
    std::vector<std::string> files = baseline->files;
    std::ranges::copy(target->files, std::back_inserter(files));
    if (knownGood)
        std::ranges::copy(knownGood->files, std::back_inserter(files));
    if (!options.pairing.map.path().empty())
        files.push_back(options.pairing.map.path());
    if (std::string path = tokenizerPathOf(*this); !path.empty())
        files.push_back(std::move(path));
    return files;
}

int Comparison::exitStatus() const {
    const Summary total = summary();
    if (total.errors > 0)
        return 2;
    return total.failed > 0 || total.passed == 0 || hasPlainFailure() || hasFailingFinding() ||
                   (options.request.strict && total.unmatched > 0)
               ? 1
               : 0;
}

Comparison planComparison(const DumpPtr& baseline, const DumpPtr& target, CompareOptions options,
                          const Control& control) {
    const auto [x, y] = asChosen(baseline, target, options.request.dequantising, options.pairing.map);
    Comparison comparison{.baseline = x, .target = y, .options = std::move(options)};
    const CompareOptions& chosen = comparison.options;
    comparison.rows = pairDumps(*comparison.baseline, *comparison.target, chosen.pairing, comparison.findings,
                                comparison.warnings, control);
    const std::optional<Parting>& parting = comparison.findings.parting;
    if (!chosen.request.ignoresSettings)
        comparison.plainDifferences = settingDifferences(*x, *y, chosen.pairing);
    std::ranges::move(plainDifferences(*x, *y, chosen.pairing, parting ? std::optional(parting->step) : std::nullopt,
                                       comparison.warnings),
                      std::back_inserter(comparison.plainDifferences));
    readTokenTexts(comparison);
    planKnownGood(comparison, baseline, control);
    if (y->isReplayed && !x->isReplayed)
        comparison.warnings.push_back({.file = y->path,
                                       .cause = "it is a replayed dump, but is read as an ordinary run",
                                       .remedy = "give it first, as the baseline"});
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
        Metrics metrics = measurePair(*row.baseline, *row.target, measuring, backend, control, row.known);
        if (row.isLogits)
            metrics.logits = logitsOf(row, metrics.maskBelow, options.texts.get(), control.quiet());
        row.metrics = std::make_shared<Metrics>(std::move(metrics));
        judge(row, options.criteria);
        if (row.knownGood) {
            const auto sound = std::make_shared<PairRow>(*row.knownGood);
            measure(*sound, options, backend, control.quiet());
            row.knownGoodError =
                sound->metrics && sound->metrics->finite ? std::optional(sound->error()) : std::nullopt;
            row.knownGood = sound;
        }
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
    diagnose(comparison.rows, comparison.findings.kind, control.part(0.7, 1));
    comparison.judgeRows();
}

} // namespace ts
