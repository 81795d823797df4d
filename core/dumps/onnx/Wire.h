#pragma once

// Protocol buffers read from a file, so that a long field can be passed over and left where it is. protozero's own
// reader needs the whole message in memory.
#include "core/base/ByteReader.h"

#include <protozero/types.hpp>

#include <optional>
#include <vector>

namespace ts::onnx {

using WireType = protozero::pbf_wire_type;

/// Bytes of a file.
struct Span {
    std::uint64_t start = 0;
    std::uint64_t end = 0;

    std::uint64_t size() const { return end - start; }
};

struct WireField {
    std::uint64_t number = 0;
    WireType type = WireType::varint;
    /// Of a varint.
    std::uint64_t value = 0;
    /// Of any other, less its length.
    Span content;

    bool is(std::uint64_t wanted, WireType wantedType = WireType::length_delimited) const {
        return number == wanted && type == wantedType;
    }
};

/// Takes the first field off what is left of a message; nothing at its end. Throws an Error if it does not fit.
std::optional<WireField> takeField(ByteReader& file, Span& message);
/// The same for a bare varint.
std::uint64_t takeVarint(ByteReader& file, Span& span);
/// Throws an Error if it is over 64 KiB long.
std::string textOf(ByteReader& file, const WireField& field);

/// The numbers of a repeated field of a message, packed or not, as the low `width` bytes of each. `type` is that of
/// one number. Making it reads them once, unless they lie in the file as they are wanted.
BytesPtr repeatedNumbers(ByteReader& file, Span message, std::uint64_t number, WireType type, std::size_t width);

} // namespace ts::onnx
