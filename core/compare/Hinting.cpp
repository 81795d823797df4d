#include "core/compare/Diagnosis.h"
#include "core/compare/Gradients.h"
#include "core/compare/Limits.h"
#include "core/cpu/Batches.h"
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"
#include "core/diagnosis/Detectors.h"
#include "core/diagnosis/PlaceRules.h"
#include "core/diagnosis/RoundingLimit.h"
#include "core/tables/Table.h"
#include "core/tensor/Assembled.h"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

constexpr Index fewestElements = 16;

// Whether the first pass leaves open that a measured row has an explanation, a place, a side that is held at the end
// of its range, or huge values. A few that hold nine tenths of the energy are over five times the RMS.
bool mayHaveAPattern(const PairRow& row, double limit) {
    const std::optional<detect::Placeless>& placeless = row.metrics->exclusions.placeless;
    return row.error() > limit || (row.metrics->suspects.value_or(detect::fewestWrong) >= detect::fewestWrong &&
                                   !(placeless && placeless->holdsAt(std::max(limit, row.roundingLimit))));
}

bool isSaturatedAtWorst(const PairRow& row) {
    const auto x = static_cast<double>(row.metrics->finite->baselineAtMax);
    const auto y = static_cast<double>(row.metrics->finite->targetAtMax);
    return detect::isSaturated(y, row.target->type(), x) || detect::isSaturated(x, row.baseline->type(), y);
}

bool hasHugeValues(const PairRow& row) {
    return row.metrics->crest > 5 && !row.isQuantised(); // an outlier costs its whole block, in any sound scheme
}

bool needsALook(const PairRow& row, double limit) {
    if (row.status == Status::Error || !row.baseline || !row.target ||
        std::ranges::count(row.hints, HintKind::Bits, &Hint::kind) > 0)
        return false;
    const bool isLarge = std::min(row.baseline->count(), row.target->count()) >= fewestElements;
    if (!row.metrics)
        return isLarge && row.status == Status::ShapeMismatch;
    return row.error() > 0 && !row.metrics->isShifted() &&
           (isSaturatedAtWorst(row) || row.metrics->exact ||
            (isLarge && (mayHaveAPattern(row, limit) || hasHugeValues(row) || row.isErrorItsOwn)));
}

/// The detectors see magnitudes, which say nothing of an error in the phase.
bool isErrorInMagnitudes(const Evidence& evidence, double squares) {
    return cpuBackend()->diff(*evidence.x(), *evidence.y(), {}, evidence.control()).sumDD >= squares * 15 / 16;
}

/// Rounding differs from token to token, so a place must stand out from the limit of a deep model too.
double limitOfPlaces(const PairRow& row) {
    return std::max(row.limit(), row.roundingLimit);
}

/// Whether it would mean anything if an error within the limit sat in one place.
bool mayHaveAFaultyPlace(const PairRow& row) {
    // Where a token attends to one key alone, its gradient is a difference of equal terms, and so all rounding.
    if (row.isGradient() && row.roundingLimit >= halfLimit)
        return false;
    const Metrics* sound = row.knownGood ? row.knownGood->metrics.get() : nullptr;
    return !sound || !sound->finite || row.metrics->finite->maxAbs > 4 * sound->finite->maxAbs;
}

bool mayBeSwamped(const PairRow& row, double limit) {
    if (row.error() == 0 || !hasHugeValues(row) || row.isGradient())
        return false;
    const auto [baseline, target] = row.keptValues();
    return detect::maySwamp(*baseline, *target, row.error(), limit);
}

std::optional<Hint> patternIn(const Evidence& evidence, const PairRow& row) {
    if (evidence.count() < fewestElements)
        return detect::reordering(evidence);
    if (row.error() <= row.limit())
        return mayHaveAFaultyPlace(row) ? detect::place(evidence, limitOfPlaces(row)) : std::nullopt;
    for (const auto detector :
         {detect::underflow, detect::clipping, detect::line, detect::transposition, detect::shift, detect::ropeLayout,
          detect::permutation, detect::reordering, detect::rotation, detect::columnLines}) {
        // Any orthogonal map keeps the lengths of the gradients that pass it.
        const bool isOfRope = detector == detect::ropeLayout || detector == detect::rotation;
        if (std::optional<Hint> hint = isOfRope && row.isGradient() ? std::nullopt : detector(evidence))
            return hint;
    }
    std::optional<Hint> hint = detect::place(evidence, limitOfPlaces(row));
    return hint || row.metrics->exact ? hint : detect::blockScales(evidence);
}

std::optional<Hint> hintFor(const PairRow& row, const Control& control) {
    if (!row.metrics)
        return detect::otherShape(row.baseline, row.target, control);
    if (row.target->shape().empty() && row.metrics->exact)
        return std::nullopt;
    const bool isSaturated = isSaturatedAtWorst(row);
    const bool maySwamp = !isSaturated && mayBeSwamped(row, limitOfPlaces(row)) &&
                          !(row.knownGood && mayBeSwamped(*row.knownGood, limitOfPlaces(row) / 2));
    if (!isSaturated && !maySwamp && !mayHaveAPattern(row, row.limit()))
        return leanHintFor(row, control);

    const Evidence evidence = evidenceOf(row, control);
    if (!std::isnormal(evidence.squares())) // f64 values whose squares leave the range
        return std::nullopt;
    const double rmse = row.metrics->finite->rmse;
    if (row.isOfComplexValues() && !isErrorInMagnitudes(evidence, rmse * rmse * row.metrics->compared))
        return std::nullopt;
    if (isSaturated)
        return detect::saturation(evidence);
    std::optional<Hint> hint = mayHaveAPattern(row, row.limit()) ? patternIn(evidence, row) : std::nullopt;
    hint = hint || !maySwamp ? hint : detect::swamping(evidence, limitOfPlaces(row));
    return hint ? hint : leanHintFor(row, control);
}

/// The hints that do not depend on the rounding limit.
void addLastingHints(PairRow& row, const Control& control) {
    const Metrics& metrics = *row.metrics;
    const Shape& shape = row.target->shape();
    const auto [baseline, target] = row.keptValues();
    if (metrics.nonFiniteMismatch > 0)
        row.hints.push_back(detect::nonFinite(*baseline, *target, metrics.nonFiniteMismatch,
                                              flatIndexOf(metrics.nonFiniteCoordinates.front(), shape), control));
    if (const Index first = metrics.firstMaskMismatch; metrics.maskMismatch > 0) {
        const auto valueOf = [first](const TensorPtr& side) {
            return static_cast<double>(side->valuesIn(first, 1).front());
        };
        const Gap gap = row.omission().gapAt(first, valueOf(row.baseline), valueOf(row.target));
        row.hints.push_back(detect::mask(shape, metrics.maskMismatch, first, isInTarget(gap)));
    }
    if (std::optional<Hint> hint = row.error() > 0.5 ? detect::bits(baseline, target, control) : std::nullopt)
        row.hints.push_back(std::move(*hint));
}

bool isLasting(const Hint& hint) {
    return hint.kind == HintKind::NonFinite || hint.kind == HintKind::Mask || hint.kind == HintKind::Bits;
}

/// The relative error in some slices of a row; 0 if it has no such slices.
double errorIn(const PairRow& row, const Shape& shape, std::size_t axis, const std::vector<Box>& places,
               const Control& control) {
    const Shape own = row.metrics ? row.target->shape() : Shape();
    if (axis >= own.size() || !std::equal(shape.begin(), shape.begin() + static_cast<Index>(axis) + 1, own.begin()))
        return 0;
    const auto partOf = [&](const TensorPtr& side) {
        std::vector<Stretch> stretches;
        stretches.reserve(places.size());
        for (const Box& place : places)
            stretches.push_back({reshaped(side, own), place.start[axis], place.extent[axis]});
        return stitched(std::move(stretches), axis);
    };
    const auto [baseline, target] = row.keptValues();
    const DiffSums sums = cpuBackend()->diff(*partOf(baseline), *partOf(target), {}, control);
    return sums.sumDD == 0 ? 0 : static_cast<double>(std::sqrt(2 * sums.sumDD / (sums.sumXX + sums.sumYY)));
}

/// In a trained model, rounding error can grow in one sensitive token until that stands out. Its slices were then
/// already far off in the rows just before, which had no hint.
bool hasGrownInPlace(std::span<const PairRow> earlier, const PairRow& row, const Control& control) {
    if (row.hints.size() != 1 || row.hints[0].kind != HintKind::Slices || row.error() > row.roundingLimit)
        return false;
    const Hint& hint = row.hints[0];
    const auto axis = static_cast<std::size_t>(*hint.index("axis"));
    const double error = errorIn(row, row.target->shape(), axis, hint.places, control);
    earlier = earlier.last(std::min<std::size_t>(earlier.size(), 3));
    return std::ranges::all_of(earlier,
                               [](const PairRow& before) {
                                   return before.hints.empty() || before.hints.front().kind == HintKind::Swamped;
                               }) &&
           std::ranges::any_of(earlier, [&](const PairRow& before) {
               return before.error() <= before.roundingLimit &&
                      3 * errorIn(before, row.target->shape(), axis, hint.places, control) >= error;
           });
}

template <class Work> void guarded(PairRow& row, Work work) {
    try {
        work();
    } catch (const std::exception& error) {
        row.fail(problemOf(error, {}, row.place()));
    }
}

void examine(std::vector<PairRow>& rows, std::span<const std::size_t> indices, const Control& control) {
    std::vector<Index> sizes(indices.size());
    std::ranges::transform(indices, sizes.begin(), [&](std::size_t index) -> Index {
        PairRow& row = rows[index];
        if (std::exchange(row.examinedAt, row.limit()) == row.limit())
            return -1;
        std::erase_if(row.hints, std::not_fn(isLasting));
        return needsALook(row, row.limit()) ? row.target->count() : -1;
    });
    const auto work = [&](std::size_t at, const Control& inner) {
        PairRow& row = rows[indices[at]];
        guarded(row, [&] {
            if (std::optional<Hint> hint = hintFor(row, inner.quiet()))
                row.hints.push_back(std::move(*hint));
        });
    };
    runInBatches({.sizes = std::move(sizes), .work = work}, control);
}

/// Returns the indices of all rows, in the order of the run.
std::vector<std::size_t> prepare(std::vector<PairRow>& rows, RunKind kind, const Control& control) {
    parallelFor(rows.size(), [&](std::size_t at) {
        PairRow& row = rows[at];
        if (row.examinedAt)
            return;
        guarded(row, [&] {
            if (row.metrics)
                addLastingHints(row, control.quiet());
            setOwnLimits(row, kind, control);
            row.hasFlippedGates = kind != RunKind::Replay && hasFlippedGates(row, control.quiet());
        });
    });
    std::vector<std::size_t> order = allRows(rows.size());
    sortAsRun(order, rows, kind);
    return order;
}

/// Whether the rows are so many that each is about one module. In a dump of a few, one may hold a whole model's error.
bool showsModules(const std::vector<PairRow>& rows) {
    const auto first = std::ranges::find_if(rows, [](const PairRow& row) { return row.metrics != nullptr; });
    return std::ranges::count_if(rows, [&](const PairRow& row) { return row.metrics && row.step == first->step; }) >=
           16;
}

/// Examines the first row of floats, and returns limitOfQuantisedRun().
double examineStart(std::vector<PairRow>& rows, std::vector<std::size_t> order, const Control& control) {
    std::erase_if(order, [&](std::size_t at) {
        return !rows[at].metrics || !rows[at].metrics->finite || rows[at].metrics->exact;
    });
    examine(rows, std::span(order).first(std::min<std::size_t>(order.size(), 1)), control);
    return order.empty() || !rows[order.front()].metrics ? 0 : limitOfQuantisedRun(rows, order);
}

/// Under autocast, f32 tensors carry bf16's error. Rows run side by side up to the next that may raise the limit.
void examineChain(std::vector<PairRow>& rows, std::span<const std::size_t> order, double carried,
                  const Control& control) {
    const bool mayTighten = showsModules(rows);
    EarlierErrors earlier;
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        bool mayRaise = false;
        for (; end < order.size() && !mayRaise; ++end) {
            PairRow& row = rows[order[end]];
            mayRaise = limitPassedOn(row) > carried;
            row.roundingLimit = row.roundingLimit == 0 ? 0 : std::max(row.roundingLimit, carried);
            if (mayTighten)
                tightenAtJump(row, earlier);
            if (row.metrics)
                earlier.add(row.diagnosedError());
        }
        examine(rows, order.subspan(first, end - first),
                control.part(1.0 * first / rows.size(), 1.0 * end / rows.size()));
        for (const std::size_t at : order.subspan(first, end - first))
            guarded(rows[at], [&] {
                if (hasGrownInPlace(std::span(rows).first(at), rows[at], control.quiet()))
                    rows[at].hints.clear();
            });
        if (const PairRow& last = rows[order[end - 1]]; mayRaise && last.hints.empty())
            carried = limitPassedOn(last);
    }
}

/// Drops the hints that describe an error which has a harmless reason.
void dropHintsOfSoundRows(std::vector<PairRow>& rows, const std::vector<std::size_t>& order) {
    const PairRow* flipped = nullptr;
    for (const std::size_t index : order) {
        PairRow& row = rows[index];
        flipped = row.hasFlippedGates ? &row : flipped;
        // A flipped gate leaves its error in one token or channel of every gradient that follows.
        const bool followsGates = flipped && row.isGradient() && row.step == flipped->step;
        std::erase_if(row.hints, [&](const Hint& hint) {
            const bool isDiluted = row.dilution < 1 && row.dilution * row.error() <= row.limit();
            return !isLasting(hint) && (isDiluted || (followsGates && hint.isOfPlace()));
        });
    }
}

} // namespace

void findOwnHints(std::vector<PairRow>& rows, RunKind kind, const Control& control) {
    examine(rows, prepare(rows, kind, control), control);
}

void diagnose(std::vector<PairRow>& rows, RunKind kind, const Control& control) {
    const std::vector<std::size_t> order = prepare(rows, kind, control);
    weighBiasGradients(rows);
    double ofQuantised = 0;
    if (isChain(kind)) {
        ofQuantised = examineStart(rows, order, control.quiet());
        examineChain(rows, order, ofQuantised, control);
    } else {
        examine(rows, order, control);
    }
    dropHintsOfSoundRows(rows, order);
    assignCauses(rows, kind, ofQuantised > 0);
}

} // namespace ts
