#pragma once

#include "core/accuracy/Record.h"

namespace ts {

inline constexpr std::string_view recordMarker = "[PRECISION]";

/// Parses what follows a marker in a log of Paddle's tensor checker; nothing if it is damaged. Unless the text
/// `endsItsLine`, its last number may have been cut short.
std::optional<Record> parseRecord(std::string_view text, bool endsItsLine, NamePool& names);

} // namespace ts
