#pragma once

// MessagePack read from a file, so that an array's bytes can be passed over and left where they are.
#include "core/base/ByteReader.h"
#include "core/dumps/PlainValue.h"

namespace ts {

/// The start of a value.
struct PackedHead {
    enum class Type { Nil, Scalar, Text, Binary, List, Map, Extension };

    Type type = Type::Nil;
    /// The bytes, items or pairs that follow.
    std::uint64_t length = 0;
    /// Of a number or a boolean.
    PlainValue::Item scalar;
    int extension = 0;
};

/// Throws an Error if no value starts there.
PackedHead readPackedHead(ByteReader& file);

} // namespace ts
