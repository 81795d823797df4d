#pragma once

#include "core/dumps/NamedFiles.h"
#include "core/dumps/onnx/Wire.h"
#include "core/tensor/Tensor.h"

namespace ts::onnx {

/// What a TensorProto says of itself.
struct TensorProto {
    /// Throws an Error if the message is damaged.
    TensorProto(ByteReader& file, Span message);

    /// Throws Unsupported, or an Error if the values do not fit the shape or their file cannot be had.
    TensorPtr tensor(ByteReader& file, NamedFiles& others) const;

    Span whole;
    std::string name;
    Shape shape;
    std::uint64_t type = 0;
    std::optional<Span> raw;
    bool isExternal = false;
    /// Its "location", "offset" and "length".
    std::map<std::string, std::string> external;
};

} // namespace ts::onnx
