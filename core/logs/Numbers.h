#pragma once

#include <optional>
#include <string_view>

namespace ts::logs {

/// The whole of `text` as a decimal number, nan or infinity.
std::optional<double> numberOf(std::string_view text);
/// The first "YYYY-MM-DD hh:mm:ss[.fff][zone]" in the text, in seconds since 1970; UTC unless it has a zone.
std::optional<double> firstDateIn(std::string_view text);

} // namespace ts::logs
