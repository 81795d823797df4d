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

bool hasMaskMismatch(const PairRow& row) {
    return row.metrics && row.metrics->maskMismatch > 0;
}

/// The slices that hold an error: their axis and its length, and their count, first and last.
using ErrorPlace = std::optional<std::array<std::optional<Index>, 5>>;

ErrorPlace placeOf(const PairRow& row) {
    if (row.hints.empty() || row.hints.back().kind != HintKind::Slices)
        return std::nullopt;
    const Hint& hint = row.hints.back();
    const Index axis = *hint.index("axis");
    return {{axis, row.target->shape()[axis], hint.index("count"), hint.index("first"), hint.index("last")}};
}

std::string_view moduleOf(const PairRow& row) {
    const std::size_t dot = row.name.rfind('.');
    return std::string_view(row.name).substr(0, dot == std::string::npos ? 0 : dot);
}

/// What the earlier rows show, those of cause `layout` aside.
struct History {
    double largestError = 0;
    bool hasIntroduced = false;
    bool hasNonFinite = false;
    bool hasMaskMismatch = false;
    /// Where the latest error was introduced, if it had a place.
    ErrorPlace place;

    Cause causeOf(const PairRow& row) const {
        const bool hasFlipped = row.logits() && row.logits()->clearFlip;
        if (row.hints.empty() && !hasFlipped && row.error() <= row.roundingLimit)
            return row.error() == 0 ? Cause::None : Cause::Rounding;
        // An error that stays in its place has only been magnified, as by a norm after a huge first token.
        const bool hasJumped = row.unhiddenError() > 3 * largestError && (!place || placeOf(row) != place);
        // That an error is hidden says nothing of its kind, so it may have grown from rounding as any other.
        const bool hasPattern = !row.hints.empty() && row.hints.front().kind != HintKind::Swamped;
        if (hasJumped || (ts::hasNonFinite(row) && !hasNonFinite) || (ts::hasMaskMismatch(row) && !hasMaskMismatch) ||
            ((hasPattern || hasFlipped) && !hasIntroduced))
            return Cause::Introduced;
        return hasIntroduced ? Cause::Inherited : Cause::Accumulated;
    }
};

using Rows = std::vector<PairRow>;

/// A q in another order leaves k and v sound, and shows only where the three meet: a few rows on, in the same module,
/// as a large error of no particular kind.
bool breaksItsModule(Rows::const_iterator row, Rows::const_iterator end, const History& history) {
    const auto near = std::min<std::ptrdiff_t>(end - row, 5);
    const auto broken = std::find_if(row + 1, row + near, [&](const PairRow& later) {
        return playsAPart(later) && history.causeOf(later) == Cause::Introduced;
    });
    return broken != row + near && !moduleOf(*row).empty() && moduleOf(*broken) == moduleOf(*row) &&
           broken->error() > 0.1 && (broken->hints.empty() || placeOf(*broken));
}

} // namespace

void assignCauses(Rows& rows) {
    // A port that stores values differently does so in q and k alike, or in every layer.
    const bool isLayoutLone = std::ranges::count_if(rows, hasLayoutHint) == 1;
    History history;
    auto witness = rows.begin();
    for (auto row = rows.begin(); row != rows.end(); ++row) {
        row->cause.reset();
        if (!playsAPart(*row))
            continue;
        // Another layout is harmless if the next row in the usual one is sound.
        witness = std::find_if(std::max(witness, row), rows.end(),
                               [](const PairRow& later) { return playsAPart(later) && !hasLayoutHint(later); });
        const bool isHarmless = hasLayoutHint(*row) && witness != rows.end() &&
                                history.causeOf(*witness) != Cause::Introduced &&
                                !(isLayoutLone && breaksItsModule(row, rows.end(), history));
        row->cause = isHarmless ? Cause::Layout : history.causeOf(*row);
        row->errorBefore = history.largestError;
        history.largestError = std::max(history.largestError, isHarmless ? 0 : row->unhiddenError());
        history.hasMaskMismatch = history.hasMaskMismatch || hasMaskMismatch(*row);
        history.hasNonFinite = history.hasNonFinite || hasNonFinite(*row);
        if (row->cause == Cause::Introduced) {
            history.hasIntroduced = true;
            history.place = placeOf(*row);
        }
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
           (origin.unhiddenError() > 3 * origin.errorBefore
                ? fmt::format(": {:.3g}% here, at most {:.3g}% before.", 100 * origin.unhiddenError(),
                              100 * origin.errorBefore)
                : ".");
}

} // namespace ts
