#pragma once

// Lazy tensors that are put together from others.
#include "core/tensor/Tensor.h"

namespace ts {

/// Axis i of the result is axis `order[i]` of the tensor.
TensorPtr permuted(const TensorPtr& tensor, const std::vector<std::size_t>& order);

/// Some neighbouring slices of a tensor along an axis.
struct Stretch {
    TensorPtr tensor;
    Index first = 0;
    Index length = 0;
};

/// The stretches end to end. Their tensors must agree in type and in every other axis.
TensorPtr stitched(std::vector<Stretch> stretches, std::size_t axis);

inline TensorPtr narrowed(const TensorPtr& tensor, std::size_t axis, Index first, Index length) {
    return stitched({{tensor, first, length}}, axis);
}

/// Adds tensors of one type and shape in double precision, or exactly if they are integers, and rounds once.
TensorPtr summed(std::vector<TensorPtr> terms);

} // namespace ts
