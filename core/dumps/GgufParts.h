#pragma once

#include "core/dumps/FileIndex.h"

namespace ts {

/// One GGUF file, and its place in a split one.
struct GgufPart {
    FileIndex index;
    /// From 0.
    std::uint64_t number = 0;
    /// 0 or 1 if it is not split.
    std::uint64_t count = 0;
    /// Of all parts.
    std::optional<std::uint64_t> tensorCount;
};

GgufPart readGgufPart(ByteReader& file);

} // namespace ts
