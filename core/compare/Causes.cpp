#include "core/compare/Diagnosis.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts {
namespace {

bool playsAPart(const PairRow& row) {
    return row.metrics || !row.hints.empty();
}

bool hasLayoutHint(const PairRow& row) {
    return std::ranges::any_of(row.hints, &Hint::isOfLayout);
}

bool hasNonFinite(const PairRow& row) {
    return row.metrics && row.metrics->nonFiniteMismatch > 0;
}

/// What the earlier rows show, those of cause `layout` aside.
struct History {
    double largestError = 0;
    bool hasIntroduced = false;
    bool hasNonFinite = false;

    Cause causeOf(const PairRow& row) const {
        if (row.hints.empty() && row.error() <= row.roundingLimit)
            return row.error() == 0 ? Cause::None : Cause::Rounding;
        if (row.error() > 3 * largestError || (ts::hasNonFinite(row) && !hasNonFinite) ||
            (!row.hints.empty() && !hasIntroduced))
            return Cause::Introduced;
        return hasIntroduced ? Cause::Inherited : Cause::Accumulated;
    }
};

} // namespace

void assignCauses(std::vector<PairRow>& rows) {
    History history;
    auto witness = rows.begin();
    for (auto row = rows.begin(); row != rows.end(); ++row) {
        row->cause.reset();
        if (!playsAPart(*row))
            continue;
        // Another layout is harmless if the next row in the usual one is sound.
        witness = std::find_if(std::max(witness, row), rows.end(),
                               [](const PairRow& later) { return playsAPart(later) && !hasLayoutHint(later); });
        const bool isHarmless =
            hasLayoutHint(*row) && witness != rows.end() && history.causeOf(*witness) != Cause::Introduced;
        row->cause = isHarmless ? Cause::Layout : history.causeOf(*row);
        row->errorBefore = history.largestError;
        history = {std::max(history.largestError, isHarmless ? 0 : row->error()),
                   history.hasIntroduced || row->cause == Cause::Introduced,
                   history.hasNonFinite || hasNonFinite(*row)};
    }
}

std::optional<std::size_t> originOf(const std::vector<PairRow>& rows) {
    const auto failing = std::ranges::find_if(
        rows, [](const PairRow& row) { return row.diverges() && row.cause && row.cause != Cause::Layout; });
    for (std::size_t row = failing == rows.end() ? 0 : failing - rows.begin() + 1; row-- > 0;)
        if (rows[row].cause == Cause::Introduced)
            return row;
    const auto first = std::ranges::find(rows, Cause::Introduced, &PairRow::cause);
    return first == rows.end() ? std::nullopt : std::optional<std::size_t>(first - rows.begin());
}

std::string originText(const PairRow& origin) {
    return "The error enters at " + origin.name +
           (origin.error() > 3 * origin.errorBefore
                ? fmt::format(": {:.3g}% here, at most {:.3g}% before.", 100 * origin.error(), 100 * origin.errorBefore)
                : ".");
}

} // namespace ts
