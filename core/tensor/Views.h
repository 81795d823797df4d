#pragma once

#include "core/tensor/Tensor.h"

namespace ts {

/// A shape as [the product of the extents before `axis`, that axis, the product of those after it].
Shape foldedAround(const Shape& shape, std::size_t axis);

/// A matrix whose rows are the vectors along `axis`, in the row-major order of the other axes. The tensor must not be
/// empty.
TensorPtr rowsAlong(const TensorPtr& tensor, std::size_t axis);

/// The bits of a real tensor's values, as unsigned integers of their size.
TensorPtr bitsOf(const TensorPtr& tensor);

/// target - baseline, in the target's shape. It is f32 if that holds both sides, i64 for integers that a double does
/// not hold, and otherwise f64. Reading a difference that is too large for i64 throws an Error.
TensorPtr differenceOf(const TensorPtr& baseline, const TensorPtr& target);

} // namespace ts
