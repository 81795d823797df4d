#pragma once

#include "core/base/Bytes.h"

namespace ts {

/// The CRC-32 of the first `count` bytes.
std::uint32_t crcOf(const Bytes& bytes, std::uint64_t count);

/// The same bytes, whose CRC-32 is gathered from the reads as they come, in any order and from any thread. If it is
/// wrong, the read that completes it throws an Error at `place`, and so does every later one.
BytesPtr checksummed(BytesPtr bytes, std::uint32_t crc, std::string place);

} // namespace ts
