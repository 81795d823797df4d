#include "core/compare/Diagnosis.h"
#include "core/cpu/Batches.h"
#include "core/cpu/Parallel.h"
#include "core/diagnosis/Detectors.h"
#include "core/diagnosis/RoundingLimit.h"

#include <algorithm>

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

template <class Work> void guarded(PairRow& row, Work work) {
    try {
        work();
    } catch (const std::exception& error) {
        row.fail(problemOf(error, {}, row.place()));
    }
}

void examine(std::span<PairRow> rows, const Control& control) {
    std::vector<Index> sizes(rows.size());
    std::ranges::transform(rows, sizes.begin(), [](const PairRow& row) {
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

} // namespace

void findHints(std::vector<PairRow>& rows, const Control& control) {
    parallelFor(rows.size(), [&](std::size_t at) {
        PairRow& row = rows[at];
        row.hints.clear();
        guarded(row, [&] {
            if (row.metrics && row.metrics->nonFiniteMismatch > 0)
                row.hints.push_back(detect::nonFinite(
                    *row.baseline, *row.target, row.metrics->nonFiniteMismatch,
                    flatIndexOf(row.metrics->nonFiniteCoordinates.front(), row.target->shape()), control.quiet()));
            row.roundingLimit = row.error() > 0 ? roundingLimitOf(*row.baseline, *row.target, control) : 0;
        });
    });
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
        if (const PairRow& last = rows[end - 1]; mayRaise && last.hints.empty())
            carried = std::min(last.roundingLimit, bfloatLimit);
    }
}

} // namespace ts
