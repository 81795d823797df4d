#pragma once

// Each detector tests one kind of guess, and gives its hint if that holds.
#include "core/diagnosis/Evidence.h"
#include "core/diagnosis/Hint.h"

namespace ts::detect {

std::optional<Hint> underflow(const Evidence& evidence);
std::optional<Hint> clipping(const Evidence& evidence);
/// A factor, an offset, or both.
std::optional<Hint> line(const Evidence& evidence);
std::optional<Hint> transposition(const Evidence& evidence);
std::optional<Hint> shift(const Evidence& evidence);
std::optional<Hint> ropeLayout(const Evidence& evidence);
std::optional<Hint> permutation(const Evidence& evidence);
/// Rows of integers that hold the same set in another order.
std::optional<Hint> reordering(const Evidence& evidence);
std::optional<Hint> rotation(const Evidence& evidence);
/// An offset or a factor for each column.
std::optional<Hint> columnLines(const Evidence& evidence);
/// A factor for each row, or for each block of rows and columns.
std::optional<Hint> blockScales(const Evidence& evidence);

/// Whether a sample of a pair, held in memory, shows that those detectors would find nothing in all of it. It is some
/// rows or some columns, and for the last two it must be columns.
bool deniesLine(const Evidence& sample);
bool deniesColumnLines(const Evidence& sample);
bool deniesBlockScales(const Evidence& sample);
bool deniesShift(const Evidence& sample);
bool deniesMovedRows(const Evidence& sample);

/// The parts of an error that point one way, less what chance explains.
struct Lean {
    /// The mean of (y - x) / x, over the values of each sign.
    double positive = 0;
    double negative = 0;
    /// The RMS distance from 1 of the rows' own factors.
    double rows = 0;
};
/// Values below `smallest` times their row's RMS enter no mean.
Lean leanOf(const Evidence& evidence, double smallest);
std::optional<Hint> leaning(const Lean& lean, double meanLimit, double rowLimit);

/// A tile or some slices that hold the error. `limit` is the relative error that rounding can reach.
std::optional<Hint> place(const Evidence& evidence, double limit);

/// A few huge values that agree, beside a rest that is wrong. maySwamp() rules most pairs out from a few of their
/// values.
std::optional<Hint> swamping(const Evidence& evidence, double limit);
bool maySwamp(const Tensor& baseline, const Tensor& target, double error, double limit);

/// Values that a narrow type holds at its largest. No rounding does that, however small a part of the error it is.
std::optional<Hint> saturation(const Evidence& evidence);
/// Whether `narrow` is the largest value of its type, and `wide` lies beyond what rounds to it.
bool isSaturated(double narrow, DType type, double wide);

/// Integers that are the bits of the other side's floats.
std::optional<Hint> bits(const TensorPtr& baseline, const TensorPtr& target, const Control& control);

/// For tensors of different shapes: moved axes, or an added or dropped token.
std::optional<Hint> otherShape(const TensorPtr& baseline, const TensorPtr& target, const Control& control);

/// `first` is the first of the `count` positions where NaN or infinity is on one side only.
Hint nonFinite(const Tensor& baseline, const Tensor& target, Index count, Index first, const Control& control);
/// The same for the positions that are masked on one side only. `isInTarget` is of the first.
Hint mask(const Shape& shape, Index count, Index first, bool isInTarget);

} // namespace ts::detect
