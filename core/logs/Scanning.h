#pragma once

// Steps through text that never pass its end.

#include "core/base/Text.h"

#include <algorithm>

namespace ts::logs {

inline constexpr std::size_t npos = std::string_view::npos;

inline bool isOneOf(char c, std::string_view characters) {
    return std::ranges::any_of(characters, [c](char each) { return each == c; });
}
inline char charAt(std::string_view text, std::size_t at) {
    return at < text.size() ? text[at] : '\0';
}
inline std::size_t skipping(std::string_view characters, std::string_view text, std::size_t at) {
    while (at < text.size() && isOneOf(text[at], characters))
        ++at;
    return std::min(at, text.size());
}
inline std::size_t pastDigits(std::string_view text, std::size_t at) {
    while (isDigit(charAt(text, at)))
        ++at;
    return std::min(at, text.size());
}
inline std::size_t pastLetters(std::string_view text, std::size_t at) {
    while (isLetter(charAt(text, at)))
        ++at;
    return std::min(at, text.size());
}

/// In any letter case. The choices are in lower case.
inline bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> choices) {
    const auto isSame = [](char c, char lower) { return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == lower; };
    return std::ranges::any_of(choices,
                               [&](std::string_view choice) { return std::ranges::equal(word, choice, isSame); });
}

} // namespace ts::logs
