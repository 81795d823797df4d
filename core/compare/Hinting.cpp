#include "core/compare/Diagnosis.h"
#include "core/cpu/Batches.h"
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"
#include "core/diagnosis/Detectors.h"
#include "core/diagnosis/RoundingLimit.h"
#include "core/tensor/Assembled.h"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

constexpr Index fewestElements = 16;

/// A measured row's tensors, with 0 at every position that its figures leave out.
std::pair<TensorPtr, TensorPtr> keptValuesOf(const PairRow& row) {
    const Omission omission = row.omission();
    return {emptied(row.baseline, row.target, omission), emptied(row.target, row.baseline, omission)};
}

// Whether the first pass leaves open that a measured row has an explanation, a place, a side that is held at the end
// of its range, or huge values. A few that hold nine tenths of the energy are over five times the RMS.
bool mayHaveAPattern(const PairRow& row, double limit) {
    return row.error() > limit || row.metrics->suspects.value_or(detect::fewestWrong) >= detect::fewestWrong;
}

bool isSaturatedAtWorst(const PairRow& row) {
    const auto x = static_cast<double>(row.metrics->finite->baselineAtMax);
    const auto y = static_cast<double>(row.metrics->finite->targetAtMax);
    return detect::isSaturated(y, row.target->type(), x) || detect::isSaturated(x, row.baseline->type(), y);
}

bool hasHugeValues(const PairRow& row) {
    return row.metrics->crest > 5;
}

bool needsALook(const PairRow& row, double limit) {
    if (row.status == Status::Error || !row.baseline || !row.target ||
        std::ranges::count(row.hints, HintKind::Bits, &Hint::kind) > 0)
        return false;
    const bool isLarge = std::min(row.baseline->count(), row.target->count()) >= fewestElements;
    if (!row.metrics)
        return isLarge && row.status == Status::ShapeMismatch;
    return row.error() > 0 && !row.metrics->isShifted() &&
           (isSaturatedAtWorst(row) || (isLarge && (mayHaveAPattern(row, limit) || hasHugeValues(row))));
}

/// The detectors see magnitudes, which say nothing of an error in the phase.
bool isErrorInMagnitudes(const Evidence& evidence, double squares) {
    return cpuBackend()->diff(*evidence.x(), *evidence.y(), {}, evidence.control()).sumDD >= squares * 15 / 16;
}

std::optional<Hint> patternIn(const Evidence& evidence, double error, double limit) {
    if (error > limit)
        for (const auto detector :
             {detect::underflow, detect::clipping, detect::line, detect::transposition, detect::shift,
              detect::ropeLayout, detect::permutation, detect::rotation, detect::columnLines})
            if (std::optional<Hint> hint = detector(evidence))
                return hint;
    return detect::place(evidence, limit);
}

std::optional<Hint> hintFor(const PairRow& row, double limit, const Control& control) {
    if (!row.metrics)
        return detect::otherShape(row.baseline, row.target, control);
    const Metrics& metrics = *row.metrics;
    const auto [baseline, target] = keptValuesOf(row);
    const bool isSaturated = isSaturatedAtWorst(row);
    const bool maySwamp =
        !isSaturated && hasHugeValues(row) && detect::maySwamp(*baseline, *target, row.error(), limit);
    if (!isSaturated && !maySwamp && !mayHaveAPattern(row, limit))
        return std::nullopt;

    const double squares = metrics.finite->rmse * metrics.finite->rmse * metrics.compared;
    const Evidence evidence(baseline, target,
                            {squares, flatIndexOf(metrics.finite->maxCoordinate, row.target->shape()),
                             metrics.nonFiniteEqual + metrics.nonFiniteMismatch > 0, row.omission().isActive()},
                            control);
    if (!std::isnormal(evidence.squares())) // f64 values whose squares leave the range
        return std::nullopt;
    if (row.isOfComplexValues() && !isErrorInMagnitudes(evidence, squares))
        return std::nullopt;
    if (isSaturated)
        return detect::saturation(evidence);
    std::optional<Hint> hint = mayHaveAPattern(row, limit) ? patternIn(evidence, row.error(), limit) : std::nullopt;
    return hint || !maySwamp ? hint : detect::swamping(evidence, limit);
}

/// The hints that do not depend on the rounding limit.
void addLastingHints(PairRow& row, const Control& control) {
    const Metrics& metrics = *row.metrics;
    const Shape& shape = row.target->shape();
    const auto [baseline, target] = keptValuesOf(row);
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
    const auto [baseline, target] = keptValuesOf(row);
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

void examine(std::span<PairRow> rows, const Control& control) {
    std::vector<Index> sizes(rows.size());
    std::ranges::transform(rows, sizes.begin(), [](PairRow& row) -> Index {
        if (std::exchange(row.examinedAt, row.roundingLimit) == row.roundingLimit)
            return -1;
        std::erase_if(row.hints, std::not_fn(isLasting));
        return needsALook(row, row.roundingLimit) ? row.target->count() : -1;
    });
    const auto work = [&](std::size_t at, const Control& inner) {
        PairRow& row = rows[at];
        guarded(row, [&] {
            if (std::optional<Hint> hint = hintFor(row, row.roundingLimit, inner.quiet()))
                row.hints.push_back(std::move(*hint));
        });
    };
    runInBatches({.sizes = std::move(sizes), .work = work}, control);
}

void prepare(std::vector<PairRow>& rows, const Control& control) {
    parallelFor(rows.size(), [&](std::size_t at) {
        PairRow& row = rows[at];
        if (row.examinedAt)
            return;
        guarded(row, [&] {
            const double ofEngine = std::exchange(row.roundingLimit, 0);
            if (row.metrics)
                addLastingHints(row, control.quiet());
            if (row.error() > 0) {
                const auto [baseline, target] = keptValuesOf(row);
                row.roundingLimit = std::max(ofEngine, roundingLimitOf(*baseline, *target, control));
            }
        });
    });
}

} // namespace

void findOwnHints(std::vector<PairRow>& rows, const Control& control) {
    prepare(rows, control);
    examine(rows, control);
}

void findHints(std::vector<PairRow>& rows, const Control& control) {
    prepare(rows, control);
    // Under autocast, f32 tensors carry bf16's error. Rows run side by side up to the next that may raise the limit.
    double carried = 0;
    for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
        bool mayRaise = false;
        for (; end < rows.size() && !mayRaise; ++end) {
            double& limit = rows[end].roundingLimit;
            mayRaise = std::min(limit, bfloatLimit) > carried && rows[end].error() <= limit;
            limit = limit == 0 ? 0 : std::max(limit, carried);
        }
        examine(std::span(rows).subspan(first, end - first),
                control.part(1.0 * first / rows.size(), 1.0 * end / rows.size()));
        for (std::size_t at = first; at < end; ++at)
            guarded(rows[at], [&] {
                if (hasGrownInPlace(std::span(rows).first(at), rows[at], control.quiet()))
                    rows[at].hints.clear();
            });
        if (const PairRow& last = rows[end - 1]; mayRaise && last.hints.empty())
            carried = std::min(last.roundingLimit, bfloatLimit);
    }
}

} // namespace ts
