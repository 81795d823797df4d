#include "core/anatomy/Headline.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <set>

namespace ts {

namespace {

std::string listOf(const std::vector<Index>& numbers) {
    constexpr std::size_t mostListed = 6;
    std::vector<std::string> words;
    for (const Index number : std::span(numbers).first(std::min(numbers.size(), mostListed)))
        words.push_back(std::to_string(number));
    const std::string last =
        numbers.size() > mostListed ? fmt::format("{} more", numbers.size() - mostListed) : words.back();
    words.resize(words.size() - (numbers.size() > mostListed ? 0 : 1));
    return words.empty() ? last : join(words, ", ") + " and " + last;
}

/// "heads 0 and 1", "value head 4"; or "blocks 3 and 30" if they are not of one kind.
std::string namesOf(std::vector<Index> indices, const Heads& heads) {
    const bool areAlike = heads.nounOf(indices.front()) == heads.nounOf(indices.back());
    const std::string noun = areAlike ? heads.nounOf(indices.front()) : "block";
    if (areAlike)
        std::ranges::transform(indices, indices.begin(), [&](Index index) { return heads.numberOf(index); });
    return noun + (indices.size() == 1 ? " " : "s ") + listOf(indices);
}

Cell loneHeadline(const Roster& roster) {
    const std::vector<TensorRow>& rows = roster.inspection->rows;
    if (rows.empty() || std::ranges::any_of(rows, [](const TensorRow& row) { return !row.stats && !row.problem; }))
        return {};
    Index elements = 0;
    std::vector<std::size_t> broken;
    std::optional<std::size_t> largest;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        elements += rows[row].tensor->count();
        if (roster.hasNonFinite(row))
            broken.push_back(row);
        if (!isInteger(rows[row].tensor->type()) &&
            roster.figure(row, Measure::Largest) > (largest ? roster.figure(*largest, Measure::Largest) : std::nullopt))
            largest = row;
    }
    const Index unread = std::ranges::count_if(rows, [](const TensorRow& row) { return row.problem.has_value(); });
    const std::string losses = roster.inspection->dump->lossText(unread);
    std::string text = counted(std::ssize(rows), "tensor") + " with " + counted(elements, "value") + ". ";
    text += broken.empty() ? (losses.empty() ? "None is NaN or infinite."
                                             : "None that was read is NaN or infinite, but " + losses + ".")
                           : fmt::format("NaN or infinity is in {}, first in {}.",
                                         counted(std::ssize(broken), "tensor"), rows[broken.front()].name);
    if (largest)
        text += fmt::format(" The largest magnitude is {}, in {}.", roster.figureText(*largest, Measure::Largest),
                            rows[*largest].name);
    return Cell(text).toned(!broken.empty() ? Tone::Bad : losses.empty() ? Tone::Plain : Tone::Doubtful);
}

} // namespace

std::pair<std::string, std::string> sentencesOf(const Hint& hint) {
    const std::size_t stop = hint.text.find(". ");
    return stop == std::string::npos ? std::pair(hint.text, std::string())
                                     : std::pair(hint.text.substr(0, stop + 1), hint.text.substr(stop + 2));
}

std::vector<Index> faultyHeads(const PairRow& row, const Anatomy& anatomy) {
    const std::optional<Heads> heads = anatomy.headsOf(row);
    std::set<Index> found;
    for (const Hint& hint : row.hints) {
        for (const Box& place : hint.places) {
            if (!heads || heads->axis >= std::ssize(place.start) || place.start[heads->axis] % heads->size != 0 ||
                place.extent[heads->axis] % heads->size != 0)
                return {};
            for (Index at = 0; at < place.extent[heads->axis]; at += heads->size)
                found.insert((place.start[heads->axis] + at) / heads->size);
        }
    }
    if (found.empty() || std::ssize(found) * heads->size == shapeOfRow(row)[heads->axis])
        return {};
    return {found.begin(), found.end()};
}

std::string headsText(const PairRow& row, const Anatomy& anatomy) {
    const std::vector<Index> heads = faultyHeads(row, anatomy);
    if (heads.empty())
        return {};
    const auto moved = std::ranges::find(row.hints, HintKind::Permutation, &Hint::kind);
    std::string names = namesOf(heads, *anatomy.headsOf(row));
    if (moved == row.hints.end() || moved->index("block").value_or(1) % anatomy.headsOf(row)->size != 0)
        return "It sits in " + names + ".";
    names[0] = static_cast<char>(std::toupper(names[0]));
    return names + (heads.size() == 2 ? " are swapped." : " are in another order.");
}

Cell headlineOf(const Roster& roster, const Anatomy& anatomy) {
    if (roster.isAlone())
        return loneHeadline(roster);
    const Comparison& comparison = *roster.comparison;
    std::string text = comparison.target ? comparison.verdict() : "";
    const std::optional<std::size_t> origin = comparison.origin();
    if (origin) {
        const PairRow& row = comparison.rows[*origin];
        std::string more = headsText(row, anatomy);
        if (more.empty() && !row.hints.empty())
            more = sentencesOf(row.hints.front()).first;
        if (const Index heirs = std::ranges::count(comparison.rows, Cause::Inherited, &PairRow::cause); heirs > 0)
            more +=
                (more.empty() ? "" : " ") + counted(heirs, "tensor") + (heirs == 1 ? " inherits it." : " inherit it.");
        text.insert(comparison.faultText(*origin).size(), more.empty() ? "" : " " + more);
        text = trimmed(text + " " + comparison.caveat());
    }
    if (text.empty())
        return {};
    const Summary summary = comparison.summary();
    const bool isClear =
        summary.failed + summary.unmatched == 0 && summary.passed > summary.vacuous && !comparison.hasPlainFailure();
    return Cell(text).toned(origin || comparison.hasFailingFinding() || summary.errors > 0 ? Tone::Bad
                            : isClear                                                      ? Tone::Good
                                                                                           : Tone::Doubtful);
}

std::string evidenceOf(const PairRow& row) {
    if (!row.metrics)
        return row.explanation();
    std::string text = fmt::format("The tensor is {}, {} against {}.", toText(row.target->shape()),
                                   row.baseline->dtypeName(), row.target->dtypeName());
    const bool hasNonFinite = row.metrics->nonFiniteMismatch > 0;
    if (hasNonFinite && row.metrics->finite)
        text += " Its finite values have a relative error of " + percentText(row.diagnosedError()) + ".";
    if (const std::optional<Differences>& d = row.metrics->finite; d && d->maxAbs > 0 && !hasNonFinite) {
        if (!row.metrics->exact)
            text +=
                fmt::format(" Its relative error is {}, and {} explains up to {}.", percentText(row.diagnosedError()),
                            row.isQuantised() ? "its quantisation" : "rounding", percentText(row.limit()));
        text += fmt::format(
            " {} baseline has {} and the target {}.",
            d->maxCoordinate.empty() ? "The"
                                     : "The largest difference is at " + toText(d->maxCoordinate) + ", where the",
            shortText(static_cast<double>(d->baselineAtMax), 6), shortText(static_cast<double>(d->targetAtMax), 6));
    }
    return text;
}

std::string adviceOn(const PairRow& row, const Anatomy& anatomy) {
    std::vector<std::string> sentences;
    sentences.reserve(row.hints.size() + 1);
    for (const Hint& hint : row.hints)
        sentences.push_back(sentencesOf(hint).second);
    std::erase(sentences, "");
    if (row.metrics && row.metrics->nonFiniteMismatch > 0) {
        sentences.push_back("Look at the inputs of " + row.name +
                            " at that element, and try that step in a wider dtype.");
        return join(sentences, " ");
    }
    const std::vector<Index> heads = faultyHeads(row, anatomy);
    sentences.push_back("Compare the weights and the code that give " + row.name +
                        (heads.empty() ? "" : ", at " + namesOf(heads, *anatomy.headsOf(row))) + ".");
    return join(sentences, " ");
}

} // namespace ts
