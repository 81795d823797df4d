#pragma once

// A tensor of a few very long rows, such as a flattened buffer. The usual pass keeps several doubles for each channel,
// which would be many times the tensor's size, so these rows are measured one side at a time and in strips.
#include "core/compute/Backend.h"
#include "core/rotate/Outliers.h"

namespace ts {

bool hasFewLongRows(const Tensor& tensor, const RotationPlan& plan);

/// The lazy rotation of a matrix of such rows. A read rotates only the blocks that it touches.
TensorPtr rotatedLongRows(TensorPtr rows, const RotationPlan& plan, BackendPtr backend);

/// The figures of such a matrix as it is. What is not finite counts as 0, and is added to `nonFinite`.
Outliers outliersOfLongRows(const Tensor& rows, const std::optional<Quantiser>& quantiser, const Backend& backend,
                            const Control& control, Index& nonFinite);

} // namespace ts
