#pragma once

#include "core/base/Control.h"
#include "core/tensor/Tensor.h"

namespace ts {

/// That of bf16, and the most that one pair passes on to later ones.
inline constexpr double bfloatLimit = 0x1p-4;
inline constexpr double halfLimit = 0x1p-7;

/// The relative error that rounding alone reaches in a deep model of this tensor's dtype.
double roundingLimitOf(const Tensor& tensor);

/// The larger of the two sides'. An f32 or f64 tensor that holds only bf16 or f16 values counts as that type.
double roundingLimitOf(const Tensor& baseline, const Tensor& target, const Control& control);

} // namespace ts
