#pragma once

#include "core/base/Bytes.h"
#include "core/tensor/Tensor.h"

namespace ts {

/// A tensor that dequantises the blocks at the start of `data`, or null if `ggufType` is none that we know.
TensorPtr ggufBlockTensor(BytesPtr data, std::uint32_t ggufType, const Shape& shape, const std::string& place);

} // namespace ts
