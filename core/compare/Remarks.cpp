#include "core/compare/Remarks.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace ts {
namespace {

struct LeftOut {
    Index values = 0;
    Index pairs = 0;

    void add(Index count) { *this = {values + count, pairs + (count > 0 ? 1 : 0)}; }
    std::string text() const { return counted(values, "value") + " in " + counted(pairs, "pair"); }
};

/// Empty unless several quantised weights differ.
std::string quantisationRemark(const std::vector<PairRow>& rows) {
    std::vector<const PairRow*> weights;
    for (const PairRow& row : rows)
        if (row.error() > 0 && (row.baseline->isQuantised() || row.target->isQuantised()))
            weights.push_back(&row);
    if (weights.size() < 2)
        return {};
    std::ranges::stable_sort(weights, std::greater(), &PairRow::error);
    std::vector<std::string> worst;
    for (const PairRow* row : std::span(weights).first(std::min<std::size_t>(weights.size(), 3)))
        worst.push_back(fmt::format("{} ({:.3g}%)", row->label(), 100 * row->error()));
    return fmt::format("Hurt most: {}. The median error of {} is {:.3g}%.", join(worst, ", "),
                       counted(std::ssize(weights), "quantised tensor"), 100 * weights[weights.size() / 2]->error());
}

/// Adds the figures of a later step.
void addStep(LogitFigures& total, const LogitFigures& step) {
    const Index tokens = total.tokens + step.tokens;
    for (const auto figure : {&LogitFigures::top1Agreement, &LogitFigures::top5Overlap, &LogitFigures::klMean})
        total.*figure = (total.*figure * total.tokens + step.*figure * step.tokens) / std::max<Index>(tokens, 1);
    total.tokens = tokens;
    if (!total.firstMismatch)
        total.firstMismatch = step.firstMismatch;
}

/// Empty if names and the map made all the pairs, with no view.
std::string pairingLine(const std::vector<PairRow>& rows) {
    std::map<PairedBy, Index> counts;
    Index viewed = 0;
    for (const PairRow& row : rows) {
        if (row.pairedBy)
            ++counts[*row.pairedBy];
        viewed += row.viewText.empty() ? 0 : 1;
    }
    if (viewed == 0 && counts.upper_bound(PairedBy::Map) == counts.end())
        return {};
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [how, count] : counts)
        parts.push_back(grouped(count) + " by " + std::string(keyOf(how)));
    return "Paired " + join(parts, ", ") + (viewed > 0 ? "; " + grouped(viewed) + " under a view." : ".");
}

} // namespace

std::string someOf(const std::vector<std::string>& names) {
    constexpr Index mostNamed = 3;
    const Index named = std::min(std::ssize(names), mostNamed);
    return "'" + join({names.begin(), names.begin() + named}, "', '") + "'" +
           (std::ssize(names) > named ? " and " + grouped(std::ssize(names) - named) + " more" : "");
}

bool goBeyondNames(const std::vector<PairRow>& rows) {
    return std::ranges::any_of(rows, [](const PairRow& row) { return row.pairedBy > PairedBy::Map; });
}

std::vector<std::string> logitsLines(const std::vector<PairRow>& rows) {
    constexpr std::size_t mostLines = 3;
    struct Total {
        std::string_view name;
        LogitFigures figures;
        std::optional<Index> stepOfMismatch;
    };
    std::vector<Total> totals;
    for (const PairRow& row : rows) {
        if (!row.logits())
            continue;
        auto total = std::ranges::find(totals, row.name, &Total::name);
        if (total == totals.end() && totals.size() == 2 * mostLines)
            continue;
        total = total == totals.end() ? totals.insert(total, {row.name}) : total;
        if (!total->figures.firstMismatch && total->figures.tokens > 0)
            total->stepOfMismatch = row.step;
        addStep(total->figures, *row.logits());
    }
    std::vector<std::string> lines;
    std::set<std::string> said; // a head and the model's output are the same
    for (const Total& total : totals)
        if (const std::string text = total.figures.text(total.stepOfMismatch);
            said.insert(text).second && lines.size() < mostLines)
            lines.push_back("Logits of " + std::string(total.name) + ": " + text);
    return lines;
}

std::vector<std::string> remarksBesideLogits(const std::vector<PairRow>& rows) {
    LeftOut padded;
    LeftOut masked;
    Index nonFinite = 0;
    Index complexPairs = 0;
    std::vector<std::string> paddingNames;
    for (const PairRow& row : rows) {
        if (!row.metrics)
            continue;
        padded.add(row.metrics->padded);
        nonFinite += row.metrics->paddedNonFinite;
        masked.add(row.metrics->masked);
        complexPairs += row.isOfComplexValues() ? 1 : 0;
        if (row.metrics->padded > 0 && std::ranges::count(paddingNames, row.paddingName) == 0)
            paddingNames.push_back(row.paddingName);
    }
    std::vector<std::string> remarks;
    if (std::string remark = pairingLine(rows); !remark.empty())
        remarks.push_back(std::move(remark));
    if (std::string remark = quantisationRemark(rows); !remark.empty())
        remarks.push_back(std::move(remark));
    if (padded.pairs > 0)
        remarks.push_back("Padding is left out: " + padded.text() + ", at the tokens that are 0 in " +
                          someOf(paddingNames) + ".");
    if (nonFinite > 0)
        remarks.push_back(grouped(nonFinite) + " of them " + (nonFinite == 1 ? "is" : "are") +
                          " NaN or infinite on one side only, which a product with the mask would spread.");
    if (masked.pairs > 0)
        remarks.push_back("Masks are left out: " + masked.text() + ".");
    if (complexPairs > 0)
        remarks.push_back("In " + counted(complexPairs, "complex pair") +
                          ", the errors include the phase, but the values and maps that are shown are magnitudes.");
    return remarks;
}

std::vector<std::string> remarksOn(const std::vector<PairRow>& rows) {
    std::vector<std::string> remarks = logitsLines(rows);
    std::ranges::move(remarksBesideLogits(rows), std::back_inserter(remarks));
    return remarks;
}

std::vector<Problem> warningsOn(const std::vector<PairRow>& rows) {
    std::map<std::string, std::vector<std::string>> vacuous;
    std::map<std::string, std::vector<std::string>> bits;
    std::vector<Problem> warnings;
    for (const PairRow& row : rows) {
        if (row.knownGood && row.knownGood->problem)
            warnings.push_back(*row.knownGood->problem);
        if (row.status == Status::Passed && row.metrics->compared == 0)
            vacuous[row.vacuity()].push_back(row.label());
        for (const Hint& hint : row.hints)
            if (hint.kind == HintKind::Bits)
                bits[hint.text].push_back(row.label());
    }
    warnings.reserve(warnings.size() + vacuous.size() + bits.size());
    for (const auto& [cause, names] : vacuous)
        warnings.push_back({.cause = counted(std::ssize(names), "pair") + " passed with no value compared, as " +
                                     cause + ": " + someOf(names)});
    for (const auto& [text, names] : bits)
        warnings.push_back({.place = (names.size() == 1 ? "tensor " : "tensors ") + someOf(names), .cause = text});
    return warnings;
}

} // namespace ts
