#include "core/compare/Diagnosis.h"
#include "core/compare/Limits.h"
#include "core/diagnosis/RoundingLimit.h"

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

bool hasHint(const PairRow& row, HintKind kind) {
    return std::ranges::count(row.hints, kind, &Hint::kind) > 0;
}

bool hasFlipped(const PairRow& row) {
    return row.logits() && row.logits()->clearFlip;
}

/// The cause of a row that is no fault by itself; nothing if it may be one.
std::optional<Cause> harmlessCauseOf(const PairRow& row) {
    if (!row.hints.empty() || hasFlipped(row) || row.diagnosedError() > row.limit())
        return std::nullopt;
    return row.error() == 0 ? Cause::None : row.isQuantised() ? Cause::Quantisation : Cause::Rounding;
}

/// Rounding gives these too: that of a bias shifts each column, and that of a softmax's scores scales each key, token
/// or head.
bool mayBeOfRounding(const Hint& hint, const PairRow& row) {
    return row.roundingLimit >= halfLimit &&
           (hint.kind == HintKind::ColumnOffset || hint.kind == HintKind::RowScale ||
            hint.kind == HintKind::BlockScale || (row.isGradient() && hint.isOfPlace()) ||
            (row.holdsProbabilities && (hint.isOfPlace() || hint.kind == HintKind::ColumnScale)));
}

/// How much more than usual a sound module may magnify the earlier errors in this row.
double gainOf(const PairRow& row, bool startsBackward) {
    // A softmax, and the gradient of a loss that has one, have the scores' absolute error as their relative one.
    // Scores reach 10 and more.
    if (row.holdsProbabilities || startsBackward)
        return 10;
    // An error that rests on under a twentieth of the values is a few draws and no average, as at a massive activation.
    const Differences* differences = row.metrics && row.metrics->finite ? &*row.metrics->finite : nullptr;
    const bool restsOnFew = differences && differences->percentiles[3] < differences->rmse / 2;
    return restsOnFew && row.hints.empty() && row.roundingLimit >= halfLimit ? 2 : 1;
}

/// Whether a hint shows a fault even where the error does not jump. That an error is hidden says nothing of its kind.
bool hasPattern(const PairRow& row) {
    return !row.hints.empty() && row.hints.front().kind != HintKind::Swamped &&
           !mayBeOfRounding(row.hints.front(), row);
}

/// What the earlier rows show, those of cause `layout` aside.
struct History {
    bool isQuantisedRun = false;
    EarlierErrors errors;
    bool hasIntroduced = false;
    bool hasNonFinite = false;
    /// On one side only.
    bool hasInfinity = false;
    bool hasMaskMismatch = false;
    bool isBackward = false;
    /// Where the latest error was introduced, if it had a place.
    ErrorPlace place;
    /// The module in which it was, if it was one of order.
    std::string_view reorderedModule;

    /// An infinity spoils finite values too. A norm divides its whole token by it, which gives NaN in its place and 0
    /// in all the others.
    bool wasDividedByInfinity(const PairRow& row) const {
        return hasInfinity && ts::hasNonFinite(row) && row.error() > 0 &&
               (row.metrics->finite->targetAtMax == 0 || row.metrics->finite->baselineAtMax == 0);
    }

    Cause causeOf(const PairRow& row) const {
        if (const std::optional<Cause> cause = harmlessCauseOf(row))
            return isQuantisedRun && cause == Cause::Rounding && row.error() > row.excusedError ? Cause::Accumulated
                                                                                                : *cause;
        const double gain = gainOf(row, row.isGradient() && !isBackward);

        // Values in the wrong place are wholly wrong, and their module may pass on just those, as it does the values of
        // a fused q, k and v.
        const bool takesReordered = !reorderedModule.empty() && moduleOf(row) == reorderedModule && row.hints.empty();
        // An error that stays in its place has only been magnified, as by a norm after a huge first token.
        const bool hasJumped = errors.isJump(row.diagnosedError() / gain) && !takesReordered && !row.hasFlippedGates &&
                               (!place || placeOf(row) != place) && !wasDividedByInfinity(row);
        // A sound run that is far more accurate here shows that the error need not have grown.
        const bool isUnlikeKnownGood = row.knownGoodError && row.dilution * row.error() > row.limit() &&
                                       row.error() > 5 * *row.knownGoodError && !row.hasFlippedGates;
        if (hasJumped || (ts::hasNonFinite(row) && !hasNonFinite) || (ts::hasMaskMismatch(row) && !hasMaskMismatch) ||
            ((hasPattern(row) || hasFlipped(row) || isUnlikeKnownGood) && !hasIntroduced))
            return Cause::Introduced;
        return hasIntroduced ? Cause::Inherited : Cause::Accumulated;
    }

    void add(const PairRow& row) {
        errors.add(row.cause == Cause::Layout ? 0 : row.diagnosedError());
        hasMaskMismatch = hasMaskMismatch || ts::hasMaskMismatch(row);
        isBackward = row.isGradient();
        hasNonFinite = hasNonFinite || ts::hasNonFinite(row);
        hasInfinity =
            hasInfinity || (row.metrics && row.metrics->baselineInf != row.metrics->targetInf && ts::hasNonFinite(row));
        if (row.cause == Cause::Introduced) {
            hasIntroduced = true;
            place = placeOf(row);
            reorderedModule = hasHint(row, HintKind::Permutation) ? moduleOf(row) : std::string_view();
        }
    }
};

using Chain = std::span<PairRow* const>;

/// A q in another order leaves k and v sound, and shows only where the three meet: a few rows on, in the same module
/// or in that module's own output, as an error of no particular kind. Two heads of nine give 8 to 16% there, by the
/// text.
bool breaksItsModule(const PairRow& row, Chain later, const History& history) {
    const std::string_view module = moduleOf(row);
    Index left = 4;
    for (const PairRow* each : later) {
        if (each->isInput())
            continue;
        if (history.causeOf(*each) == Cause::Introduced)
            return !module.empty() && (moduleOf(*each) == module || each->name == module) && each->error() > 0.02 &&
                   (each->hints.empty() || placeOf(*each));
        if (--left == 0)
            break;
    }
    return false;
}

void assignAlongChain(Chain chain, bool isQuantisedRun) {
    // A port that stores values differently does so in q and k alike, or in every layer.
    const auto isLaidOut = [](const PairRow* row) { return hasLayoutHint(*row); };
    const bool isLayoutLone =
        std::ranges::count_if(chain, [&](const PairRow* row) { return isLaidOut(row) && !row->isInput(); }) == 1;
    History history{.isQuantisedRun = isQuantisedRun};
    auto witness = chain.begin();
    for (auto at = chain.begin(); at != chain.end(); ++at) {
        PairRow& row = **at;
        // Another layout is harmless if the next row in the usual one is sound.
        witness = std::find_if_not(std::max(witness, at), chain.end(), isLaidOut);
        const bool isHarmless = hasLayoutHint(row) && witness != chain.end() &&
                                history.causeOf(**witness) != Cause::Introduced &&
                                !(isLayoutLone && breaksItsModule(row, {at + 1, chain.end()}, history));
        row.cause = isHarmless || hasHint(row, HintKind::Reordered) ? Cause::Layout : history.causeOf(row);
        if (row.cause == Cause::Accumulated)
            std::erase_if(row.hints, [&](const Hint& hint) { return mayBeOfRounding(hint, row); });
        if (history.wasDividedByInfinity(row)) // the factor of 0 is no fault of the norm's
            std::erase_if(row.hints, [](const Hint& hint) { return hint.kind == HintKind::RowScale; });
        row.errorBefore = history.errors.largest();
        history.add(row);
    }
}

void assignEachAlone(Chain rows, RunKind kind) {
    const PairRow* before = nullptr;
    for (PairRow* row : rows) {
        // Replay hands a module the target's values only if they are floats of the same shape.
        const bool hasOtherInput = kind == RunKind::Replay && before && before->isFaulty() &&
                                   (!before->metrics || before->metrics->exact) &&
                                   before->name.starts_with(row->name + ".input");
        row->cause = kind != RunKind::Checkpoint && hasHint(*row, HintKind::Reordered)
                         ? Cause::Layout
                         : harmlessCauseOf(*row).value_or(hasOtherInput ? Cause::Inherited : Cause::Introduced);
        before = row;
    }
}

} // namespace

void assignCauses(std::vector<PairRow>& rows, RunKind kind, bool isQuantisedRun) {
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        rows[index].cause.reset();
        if (playsAPart(rows[index]))
            order.push_back(index);
    }
    sortAsRun(order, rows, kind);
    std::vector<PairRow*> chain(order.size());
    std::ranges::transform(order, chain.begin(), [&](std::size_t index) { return &rows[index]; });
    if (isChain(kind))
        assignAlongChain(chain, isQuantisedRun);
    else
        assignEachAlone(chain, kind);
}

} // namespace ts
