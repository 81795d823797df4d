#pragma once

#include <optional>
#include <string_view>

namespace ts {

/// Microsoft's old C library writes 1.#INF, -1.#IND and 1.#QNAN, pads them with zeros, and even rounds them to 1.#J.
/// The value of such a spelling at the start of `text`. The newer -nan(ind) needs nothing but from_chars.
std::optional<double> windowsNumberOf(std::string_view text);

} // namespace ts
