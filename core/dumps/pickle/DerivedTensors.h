#pragma once

#include "core/tensor/Tensor.h"

namespace ts::pickle {

/// PyTorch's affine quantisation: (stored - zero) × scale. With an axis, each index on it has its own scale and zero.
struct Quantisation {
    std::string_view dtypeName;
    std::vector<double> scales;
    std::vector<double> zeros;
    std::optional<std::size_t> axis;
};

TensorPtr dequantised(TensorPtr stored, Quantisation quantisation);

/// A masked array: the values, with 0 wherever the bool tensor `mask` is true.
TensorPtr withMask(TensorPtr values, TensorPtr mask);

struct SparseParts {
    enum class Layout { Coordinates, CompressedRows, CompressedColumns };
    Layout layout = Layout::Coordinates;
    Shape shape;
    /// The coordinates, [sparse dimensions, entries]; or each entry's index on the axis that is not compressed.
    TensorPtr indices;
    /// For the compressed layouts, where each row or column starts.
    TensorPtr starts;
    TensorPtr values;
    /// The file, for errors.
    std::string path;
};

/// The dense equivalent. The entries are loaded on the first read; repeated indices add up.
TensorPtr densified(SparseParts parts);

} // namespace ts::pickle
