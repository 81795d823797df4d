// What a comparison comes to, in the words that every front end shows.
#include "core/base/Text.h"
#include "core/compare/Comparison.h"
#include "core/compare/Limits.h"
#include "core/compare/Remarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ts {
namespace {

/// In a comparison across engines. A module that has no partner in an earlier layer either is one that the other engine
/// does not show.
std::vector<std::string> unpairedJustBefore(const std::vector<PairRow>& rows, std::size_t origin) {
    constexpr std::size_t near = 6;
    std::size_t first = origin - std::min(origin, near);
    while (first > 0 && rows[first].status == Status::OnlyBaseline && rows[first - 1].status == Status::OnlyBaseline)
        --first;
    std::set<std::string> unseen;
    std::vector<std::string> names;
    for (std::size_t at = 0; at < origin && rows[origin].pairedBy > PairedBy::Map; ++at)
        if (rows[at].status == Status::OnlyBaseline && unseen.insert(withoutDigits(rows[at].name)).second &&
            at >= first)
            names.push_back(rows[at].name);
    return names;
}

std::string percent(double error) {
    return fmt::format("{:.3g}%", 100 * error);
}

/// Whether a row fails for more than the size of its error.
bool failsOutright(const PairRow& row) {
    return row.status == Status::ShapeMismatch || std::ranges::any_of(row.reasons, [](Reason reason) {
               return reason != Reason::Threshold && reason != Reason::Tolerance && reason != Reason::Rule;
           });
}

/// Of rows that have no fault.
std::string soundText(const Comparison& comparison) {
    const std::vector<PairRow>& rows = comparison.rows;
    const auto has = [&](Cause cause) { return std::ranges::count(rows, cause, &PairRow::cause) > 0; };
    const auto sizeOf = [](const PairRow& row) { return row.cause == Cause::Layout ? 0 : row.diagnosedError(); };
    const PairRow& worst = *std::ranges::max_element(rows, {}, sizeOf);
    const bool needsKnownGood = std::ranges::any_of(rows, [&](const PairRow& row) {
        return row.cause == Cause::Rounding && sizeOf(row) > row.ownLimit.value_or(row.roundingLimit) &&
               row.excusedError > 0;
    });
    const std::string largest =
        percent(sizeOf(worst)) + ", at " + worst.label() +
        (needsKnownGood && worst.knownGoodError ? ", where the known-good run has " + percent(*worst.knownGoodError)
                                                : "") +
        ".";
    if (sizeOf(worst) == 0)
        return has(Cause::Layout) ? "The values differ only in their layout." : "The values are equal.";
    if (has(Cause::Accumulated))
        return "No single tensor introduces the error. It grows step by step, as that of rounding or of quantised "
               "weights does, to " +
               largest;
    if (comparison.findings.kind == RunKind::Replay)
        return "The differences are rounding. The largest error that a module makes itself is " + largest;
    if (needsKnownGood)
        return std::string("The differences are like those of the known-good run") +
               (has(Cause::Layout) ? ", but for layout" : "") + ". The largest error is " + largest;
    return std::string("The differences are ") + (has(Cause::Quantisation) ? "quantisation" : "rounding") +
           (has(Cause::Layout) ? " and layout" : "") + ". The largest error is " + largest;
}

/// Of a comparison that has no origin.
std::string textWithoutOrigin(const Comparison& comparison) {
    const std::vector<PairRow>& rows = comparison.rows;
    const Summary summary = comparison.summary();
    if (const auto row = std::ranges::find_if(rows, failsOutright); row != rows.end())
        return "No tensor introduces an error in its values, but " + row->label() + " fails: " + row->explanation() +
               ".";
    if (summary.errors > 0)
        return "No verdict: " + counted(summary.errors, "row") + " could not be read. The others show no fault.";
    if (std::ranges::none_of(rows, [](const PairRow& row) { return row.metrics && row.metrics->compared > 0; }))
        return "No verdict: no pair has a value to compare.";
    if (comparison.hasFailingFinding() && summary.failed == 0)
        return {};
    std::string text = soundText(comparison);
    if (summary.unmatched > 0)
        text += " " + counted(summary.unmatched, "unmatched tensor") + (summary.unmatched == 1 ? " was" : " were") +
                " not compared." + (summary.coverage < 1 ? " " + summary.coverageText() + "." : "");
    if (comparison.hasPlainFailure())
        text += " But " + comparison.plainVerdict() + ".";
    return text;
}

/// Why the error may enter before the origin; or else nothing.
std::string doubtOnPlace(const Comparison& comparison, std::size_t origin) {
    const std::vector<PairRow>& rows = comparison.rows;
    if (isListedByName(leaderOf(*comparison.baseline, *comparison.target).format))
        return "The rows are in the order of their names, which may not be that of execution.";
    const std::span before(rows.data(), origin);
    if (const auto row = std::ranges::find(before, Status::ShapeMismatch, &PairRow::status); row != before.end())
        return "The shapes differ before that, at " + row->label() + ", so look there first.";
    if (rows[origin].isInput() &&
        std::ranges::all_of(before, [](const PairRow& row) { return !row.metrics || row.metrics->exact; }))
        return "No module has computed anything by then: check that both runs were given the same input.";
    const std::vector<std::string> skipped = unpairedJustBefore(rows, origin);
    return skipped.empty() ? "" : "It may also enter earlier, at " + someOf(skipped) + ", which found no partner.";
}

} // namespace

std::vector<std::size_t> Comparison::faults() const {
    std::vector<std::size_t> found;
    for (std::size_t row = 0; row < rows.size(); ++row)
        if (rows[row].cause == Cause::Introduced)
            found.push_back(row);
    sortAsRun(found, rows, findings.kind);
    return found;
}

std::optional<std::size_t> Comparison::origin() const {
    const std::vector<std::size_t> found = faults();
    if (found.empty())
        return std::nullopt;
    const auto failing = std::ranges::find_if(
        rows, [](const PairRow& row) { return row.diverges() && row.cause && row.cause != Cause::Layout; });
    if (failing == rows.end() || (findings.kind != RunKind::Execution && findings.kind != RunKind::Replay))
        return found.front();
    const auto later = std::ranges::upper_bound(found, static_cast<std::size_t>(failing - rows.begin()));
    return later == found.begin() ? *later : *std::prev(later);
}

std::string Comparison::faultText(std::size_t index, const std::string& subject) const {
    const PairRow& row = rows[index];
    const double error = row.diagnosedError();
    const bool isBeyond = row.metrics && !row.metrics->exact && error > row.limit();
    const std::string usual = row.isQuantised() ? "its quantisation" : "rounding";
    const std::string allowed = ", where " + usual + " explains up to " + percent(row.limit()) + ".";
    if (isChain(findings.kind) && rows.size() == 1 && isBeyond)
        return subject + " enters at " + row.name + ": it differs by " + percent(error) + allowed;
    if (isChain(findings.kind))
        return subject + " enters at " + row.name +
               (error > 2 * row.errorBefore
                    ? ": " + percent(error) + " here, at most " + percent(row.errorBefore) + " before."
                    : ".");
    if (findings.kind == RunKind::Replay)
        return subject + " enters at " + row.name + (isBeyond ? ": its own error is " + percent(error) + allowed : ".");
    return subject + " is in " + row.name + (isBeyond ? ": it differs by " + percent(error) + allowed : ".");
}

bool Comparison::isDiagnosed() const {
    return std::ranges::none_of(rows, [](const PairRow& row) {
        return (row.metrics && !row.cause) || row.status == Status::Pending || row.status == Status::NotComputed;
    });
}

std::string Comparison::verdict() const {
    std::vector<std::string> sentences;
    if (const std::optional<std::size_t> first = origin()) {
        sentences.push_back(faultText(*first));
        if (const Index others = std::ssize(faults()) - 1; others > 0)
            sentences.push_back(counted(others, "other tensor") + (others == 1 ? " has" : " have") +
                                (others == 1 ? " an error of its own." : " errors of their own."));
    } else if (isDiagnosed()) {
        sentences.push_back(textWithoutOrigin(*this));
    }
    if (findings.parting)
        sentences.push_back(findings.parting->text());
    if (!findings.firstLost.empty() && std::ranges::none_of(rows, &PairRow::diverges))
        sentences.push_back("From " + findings.firstLost +
                            " on, no tensor has the values of any in the target, though both dumps go on. A fault "
                            "there would explain that, and so would modules that the target fuses.");
    std::erase(sentences, "");
    return join(sentences, " ");
}

std::string Comparison::caveat() const {
    const std::optional<std::size_t> first = origin();
    if (!first || rows.size() == 1 || findings.kind == RunKind::Checkpoint)
        return {};
    std::string doubt = doubtOnPlace(*this, *first);
    if (!isChain(findings.kind) || options.request.knownGood || !mayStartQuantisedLayers(rows, *first))
        return doubt;
    return doubt + (doubt.empty() ? "" : " ") +
           "Quantised weights give such an error too. If the target has them, name a sound run of the same weights "
           "with --known-good.";
}

std::string Comparison::dissent() const {
    if (options.criteria.isByCause || !isDiagnosed() || summary().errors > 0)
        return {};
    const bool fails = std::ranges::any_of(rows, &PairRow::diverges);
    if (!fails && origin())
        return "The threshold passes this run, but it has a fault: --judge cause fails it.";
    CompareRequest request = options.request;
    request.judgesByCause = true;
    const Criteria criteria = request.options().criteria;
    const auto failsByCause = [&](PairRow row) {
        if (row.metrics)
            judge(row, criteria);
        return row.diverges();
    };
    return fails && std::ranges::none_of(rows, failsByCause)
               ? "The threshold fails these rows, but they have no fault: --judge cause passes them."
               : "";
}

} // namespace ts
