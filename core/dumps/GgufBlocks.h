#pragma once

#include "core/base/Bytes.h"
#include "core/tensor/Tensor.h"

namespace ts {

/// A tensor that dequantises the blocks at the start of `data`. Throws Unsupported for a type that is not read.
TensorPtr ggufBlockTensor(BytesPtr data, std::uint32_t ggufType, const Shape& shape, const std::string& place);

} // namespace ts
