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
std::optional<Hint> rotation(const Evidence& evidence);
/// An offset or a factor for each column.
std::optional<Hint> columnLines(const Evidence& evidence);

/// A tile or some slices that hold the error. `limit` is the relative error that rounding can reach.
std::optional<Hint> place(const Evidence& evidence, double limit);
/// The fewest wrong positions that make a place.
inline constexpr Index fewestWrong = 8;

/// For tensors of different shapes: swapped axes, or an added or dropped token.
std::optional<Hint> otherShape(const TensorPtr& baseline, const TensorPtr& target, const Control& control);

/// `first` is the first of the `count` positions where NaN or infinity is on one side only.
Hint nonFinite(const Tensor& baseline, const Tensor& target, Index count, Index first, const Control& control);

} // namespace ts::detect
