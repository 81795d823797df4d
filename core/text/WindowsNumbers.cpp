#include "core/text/WindowsNumbers.h"

#include "core/base/Text.h"

#include <algorithm>
#include <limits>

namespace ts {

std::optional<double> windowsNumberOf(std::string_view text) {
    const double sign = text.starts_with('-') ? -1 : 1;
    text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
    if (!text.starts_with("1.#"))
        return std::nullopt;
    const std::string word = lowerCase({text.begin() + 3, std::find_if_not(text.begin() + 3, text.end(), isLetter)});
    const auto isAnyOf = [&word](std::initializer_list<std::string_view> words) {
        return std::ranges::count(words, word) > 0;
    };
    if (isAnyOf({"inf", "infe"}) || (sign > 0 && isAnyOf({"io", "j"})))
        return sign * std::numeric_limits<double>::infinity();
    return isAnyOf({"ind", "inde", "qnan", "qnane", "snan", "qnb", "qo", "r", "io", "j"})
               ? std::optional(std::numeric_limits<double>::quiet_NaN())
               : std::nullopt;
}

} // namespace ts
