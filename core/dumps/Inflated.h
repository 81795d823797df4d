#pragma once

#include "core/base/Bytes.h"

namespace ts {

/// Random access to a raw deflate stream of `size` bytes. The CRC is checked when the end is reached.
///
/// Inflated blocks, and snapshots of the decoder to resume from, live in two bounded caches shared by all streams.
BytesPtr inflated(BytesPtr packed, std::uint64_t size, std::uint32_t crc, std::string place);

} // namespace ts
