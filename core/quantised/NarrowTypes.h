#pragma once

#include "core/base/Bytes.h"
#include "core/tensor/Tensor.h"

namespace ts::quantised {

/// A dtype of fewer than eight bits, with its spelling in each file format; empty where a format has none.
struct NarrowType {
    std::string_view name;
    Index bits;
    std::string_view safetensors;
    /// In ml_dtypes, which gives each value a byte.
    std::string_view numpy;
    /// What its values are read as: f32, i8 or u8.
    DType wide;
    /// Of a float, which has a sign and subnormals, and no infinity or NaN.
    int exponentBits = 0;

    /// The value of each code.
    std::vector<float> levels() const;
};

std::span<const NarrowType> allNarrowTypes();
/// The type whose `field` is `text`, or null.
const NarrowType* findNarrowType(std::string_view NarrowType::* field, std::string_view text);
const NarrowType& e2m1();

/// The values of a tensor of codes, one in the low bits of each byte.
TensorPtr narrowValues(const TensorPtr& codes, const NarrowType& type);

/// The values of bytes that hold two of f4_e2m1 each, so that the last extent doubles.
TensorPtr fp4Pairs(const TensorPtr& bytes);

/// A tensor whose codes are one bit stream in row-major order. Throws an Error at `place` unless they take all of
/// `data`.
TensorPtr packedTensor(const BytesPtr& data, const NarrowType& type, const Shape& shape, const std::string& place);

} // namespace ts::quantised
