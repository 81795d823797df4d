#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ts {

/// In ASCII, whatever the locale.
constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Bytewise order, but with runs of digits compared as numbers, so that "layer2" precedes "layer10".
bool naturalLess(std::string_view a, std::string_view b);
/// Bytes whose plain order is the natural order of the texts, for sorting many. Leading zeros do not count.
std::string naturalKey(std::string_view text);

/// The few `names` nearest to `wanted` by edit distance, nearest first.
std::vector<std::string> closestNames(std::string_view wanted, const std::vector<std::string>& names);

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// With `to` in the place of every `from`, which is not empty.
std::string withReplaced(std::string text, std::string_view from, std::string_view to);
/// What follows the last of any of the separators, or else the whole.
inline std::string_view lastPart(std::string_view text, std::string_view separators) {
    return text.substr(text.find_last_of(separators) + 1);
}
/// Whether `word` is one of the parts of `list`.
bool isAmong(std::string_view word, std::string_view list, std::string_view separator = " ");
/// Whether any of the pieces occurs in the text.
bool holdsAnyOf(std::string_view text, std::initializer_list<std::string_view> pieces);

/// 1234567 as "1,234,567".
std::string grouped(std::int64_t count);
/// "1 file", "1,200 files".
std::string counted(std::int64_t count, std::string_view noun);
/// "512 B", "1.5 MiB".
std::string byteSize(std::uint64_t bytes);

/// "850 ns", "12.3 µs", "1.20 s".
std::string durationText(double microseconds);

/// The whole of `text` as a number, in any locale.
template <class T> std::optional<T> parseNumber(std::string_view text) {
    if (text.size() > 1 && text[0] == '+' && text[1] != '-')
        text.remove_prefix(1);
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

} // namespace ts
