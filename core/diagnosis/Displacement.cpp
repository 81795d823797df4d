// Moved axes and shifts, with or without a change of shape.
#include "core/cpu/CpuBackend.h"
#include "core/diagnosis/Detectors.h"
#include "core/diagnosis/Moves.h"
#include "core/tensor/Assembled.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace ts::detect {
namespace {

/// A swap is also tried where it gives another shape than the target's, as the values may have been viewed in that.
template <class Explains>
std::optional<Hint> findOrder(const TensorPtr& baseline, const Shape& targetShape, Explains explains) {
    constexpr std::size_t mostAxes = 6;
    const Shape& shape = baseline->shape();
    std::vector<std::size_t> order(shape.size());
    for (Index a = 0; a < std::ssize(shape); ++a) {
        for (Index b = a + 1; b < std::ssize(shape); ++b) {
            std::iota(order.begin(), order.end(), 0);
            std::swap(order[a], order[b]);
            if (shape[a] > 1 && shape[b] > 1 && explains(permuted(baseline, order)))
                return Hint{HintKind::Transpose,
                            fmt::format("The target is the baseline with axes {} and {} swapped.", a, b),
                            {{"axes", Shape{a, b}}, {"order", Shape(order.begin(), order.end())}}};
        }
    }
    std::iota(order.begin(), order.end(), 0);
    std::set<Shape> tried;
    while (shape.size() <= mostAxes && std::ranges::next_permutation(order).found) {
        Shape moved;
        Shape longAxes;
        for (const std::size_t axis : order) {
            moved.push_back(shape[axis]);
            if (shape[axis] > 1)
                longAxes.push_back(static_cast<Index>(axis));
        }
        if (moved != targetShape || std::ranges::is_sorted(longAxes) || !tried.insert(longAxes).second ||
            !explains(permuted(baseline, order)))
            continue;
        const Shape axes(order.begin(), order.end());
        return Hint{HintKind::Transpose,
                    "The target is the baseline with its axes in the order " + toText(axes) + ".",
                    {{"order", axes}}};
    }
    return std::nullopt;
}

Hint shiftHint(Index axis, Index by) {
    return {HintKind::Shift,
            fmt::format("The target is the baseline moved by {} along axis {}. Check for an added or dropped token.",
                        by, axis),
            {{"axis", Cell(axis)}, {"by", Cell(by)}}};
}

template <class Explains> std::optional<Hint> findShift(const Evidence& evidence, Explains explains) {
    for (Index axis = 0; axis < std::ssize(evidence.shape()); ++axis)
        for (const Index by : {1, -1, 2, -2})
            if (evidence.shape()[axis] >= 4 && explains(movedAlong(evidence, axis, {-by})))
                return shiftHint(axis, by);
    return std::nullopt;
}

/// Within a relative error of a tenth.
bool areClose(const Tensor& x, const Tensor& y, const Control& control) {
    const DiffSums sums = cpuBackend()->diff(x, y, {}, control);
    return sums.sumYY > 0 && 2 * sums.sumDD <= (sums.sumXX + sums.sumYY) / 100;
}

} // namespace

std::optional<Hint> transposition(const Evidence& evidence) {
    if (evidence.exclusions().rearrangement)
        return std::nullopt;
    return findOrder(evidence.x(), evidence.shape(), [&](const TensorPtr& swapped) {
        return evidence.isExplainedBy(
            [&](const Evidence::Block& block, double* out) { readDoubles(*swapped, block.first, block.size(), out); });
    });
}

bool deniesShift(const Evidence& sample) {
    return !findShift(sample, [&](const Evidence::Guess& guess) { return sample.leftBy(guess, 0.25).has_value(); });
}

std::optional<Hint> shift(const Evidence& evidence) {
    if (evidence.exclusions().shift)
        return std::nullopt;
    return findShift(evidence, [&](const Evidence::Guess& guess) { return evidence.isExplainedBy(guess); });
}

std::optional<Hint> otherShape(const TensorPtr& baseline, const TensorPtr& target, const Control& control) {
    const Shape& shape = target->shape();
    if (baseline->shape().size() != shape.size())
        return std::nullopt;
    if (std::optional<Hint> hint = findOrder(baseline, shape, [&](const TensorPtr& swapped) {
            return swapped->shape() == shape && areClose(*swapped, *target, control);
        }))
        return hint;
    const Index axis = std::ranges::mismatch(shape, baseline->shape()).in1 - shape.begin();
    const Index by = shape[axis] - baseline->shape()[axis];
    const Index overlap = std::min(shape[axis], baseline->shape()[axis]);
    const TensorPtr x = narrowed(baseline, axis, std::max<Index>(-by, 0), overlap);
    const TensorPtr y = narrowed(target, axis, std::max<Index>(by, 0), overlap);
    if (std::abs(by) <= 2 && overlap + std::abs(by) >= 4 && x->shape() == y->shape() && areClose(*x, *y, control))
        return shiftHint(axis, by);
    return std::nullopt;
}

} // namespace ts::detect
