#pragma once

#include "core/compute/Omission.h"

#include <limits>

namespace ts::test {

inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();
inline constexpr double inf = std::numeric_limits<double>::infinity();

/// Unit Gaussian values, the same on every machine.
std::vector<double> gaussian(Index count, std::uint64_t seed);
/// 0, 1, 2, ….
std::vector<double> counting(Index count);

/// The values rounded to `type`: f64, f32, f16, bf16, i32 or i64.
TensorPtr tensorOf(const Shape& shape, const std::vector<double>& values, DType type = DType::F32);
/// Random bits in any dtype, so with NaN, infinities, subnormals and huge values.
TensorPtr randomBits(DType type, Index count, std::uint64_t seed);

/// A pair of 48 columns whose rows end in masks of several kinds, with a mismatch, a NaN and padded rows among them.
struct MaskedPair {
    MaskedPair(Index rows, DType targetType);
    TensorPtr baseline;
    TensorPtr target;
    Omission omission;
};

std::vector<double> valuesOf(const Tensor& tensor);
std::string bytesOf(const Tensor& tensor);

} // namespace ts::test
