#pragma once

#include "core/tensor/Tensor.h"

namespace ts::quantised {

/// How codes become values, in f32: (level - zero) × scale + bias. The caller has checked that the shapes fit.
struct Scaling {
    /// The dtype that users see.
    std::string name;
    /// One byte each, and of at least one dimension.
    TensorPtr codes;
    /// What each code stands for, 16 or 256 of them; empty if it stands for its own value.
    std::vector<float> levels;

    /// One for each block, with as many axes as the codes. Scales in u8 are exponents. Any of the three may be null.
    TensorPtr scales;
    TensorPtr zeros;
    TensorPtr biases;
    /// The extents of a block. The last on each axis may be smaller.
    Shape block;
    /// If set, the block of each position on the last axis. Its values are checked as they are read.
    TensorPtr groups;

    /// Added to every zero.
    float zero = 0;
    /// Every scale is multiplied by the first, and divided by the second.
    float factor = 1;
    float divisor = 1;
    /// For errors.
    std::string file;
    /// For a weight that is stored transposed: makes its Tensor::inFileOrder() from this scaling.
    std::function<TensorPtr(const Scaling&)> inFileOrder;

    /// The group of each of some positions on the last axis. Throws an Error if one is no group.
    std::vector<std::int32_t> groupsOf(Index first, Index count) const;
};

TensorPtr scaled(Scaling scaling);

/// The transpose of a matrix whose groups lie within its rows, from its u8 `codes`, `scales` and `zeros` transposed.
/// Its columns may come in any order that these three share. It loads the last two, and is null if they are too many.
TensorPtr scaledByInputs(const Scaling& matrix, TensorPtr codes, const Tensor& scales, const Tensor& zeros);

/// The level of each code, under the name of a dtype.
TensorPtr levelsOf(const TensorPtr& codes, std::vector<float> levels, std::string name = "f32");

/// The values of a box of a real tensor.
std::vector<float> floatsIn(const Tensor& tensor, const Box& box);
/// The 256 values of a type of one byte.
std::vector<float> levelsOfType(DType type);

} // namespace ts::quantised
