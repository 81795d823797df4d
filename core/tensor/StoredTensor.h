#pragma once

#include "core/base/Bytes.h"
#include "core/tensor/Tensor.h"

namespace ts {

/// How a tensor lies in its storage: element (i, j, …) is storage element offset + i·strides[0] + j·strides[1] + ….
struct Layout {
    DType type = DType::F32;
    Shape shape;
    /// Empty for row-major. Strides may be 0 or overlap.
    Shape strides;
    Index offset = 0;
    bool bigEndian = false;
    /// PyTorch's lazy negation: the values are the stored ones with the opposite sign.
    bool negated = false;
    /// Likewise for the imaginary parts alone.
    bool conjugated = false;
};

/// A tensor over `storage`. Throws an Error that names `place` if the layout reaches outside it.
TensorPtr storedTensor(BytesPtr storage, Layout layout, const std::string& place = {});

/// A tensor that owns a copy of `values`, whose C++ type must be laid out as `type` is.
template <class T> TensorPtr tensorInMemory(DType type, Shape shape, const std::vector<T>& values) {
    std::string content(values.size() * sizeof(T), '\0');
    if (!values.empty())
        std::memcpy(content.data(), values.data(), content.size());
    return storedTensor(bytesInMemory(std::move(content)), {.type = type, .shape = std::move(shape)});
}

/// The strides of Fortran's order, in which the first index varies fastest.
Shape columnMajorStrides(const Shape& shape);

} // namespace ts
