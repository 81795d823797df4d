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

/// Whether the first pass leaves open that there is an explanation or a place.
bool needsALook(const PairRow& row, double limit) {
    if (row.status == Status::Error || !row.baseline || !row.target ||
        std::min(row.baseline->count(), row.target->count()) < fewestElements)
        return false;
    if (!row.metrics)
        return row.status == Status::ShapeMismatch;
    return row.error() > limit ||
           (row.error() > 0 && row.metrics->suspects.value_or(detect::fewestWrong) >= detect::fewestWrong);
}

std::optional<Hint> hintFor(const PairRow& row, double limit, const Control& control) {
    if (!row.metrics)
        return detect::otherShape(row.baseline, row.target, control);
    const Metrics& metrics = *row.metrics;
    const Evidence evidence(row.baseline, row.target,
                            {metrics.finite->rmse * metrics.finite->rmse * metrics.compared,
                             flatIndexOf(metrics.finite->maxCoordinate, row.target->shape()),
                             metrics.compared < row.target->count()},
                            control);
    if (!std::isnormal(evidence.squares())) // f64 values whose squares leave the range
        return std::nullopt;
    if (row.error() > limit)
        for (const auto detector :
             {detect::underflow, detect::clipping, detect::line, detect::transposition, detect::shift,
              detect::ropeLayout, detect::permutation, detect::rotation, detect::columnLines})
            if (std::optional<Hint> hint = detector(evidence))
                return hint;
    return detect::place(evidence, limit);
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
    const DiffSums sums = cpuBackend()->diff(*partOf(row.baseline), *partOf(row.target), {}, control);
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
    return std::ranges::all_of(earlier, [](const PairRow& before) { return before.hints.empty(); }) &&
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
        std::erase_if(row.hints, [](const Hint& hint) { return hint.kind != HintKind::NonFinite; });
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
            if (row.metrics && row.metrics->nonFiniteMismatch > 0)
                row.hints.push_back(detect::nonFinite(
                    *row.baseline, *row.target, row.metrics->nonFiniteMismatch,
                    flatIndexOf(row.metrics->nonFiniteCoordinates.front(), row.target->shape()), control.quiet()));
            row.roundingLimit = row.error() > 0 ? roundingLimitOf(*row.baseline, *row.target, control) : 0;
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
