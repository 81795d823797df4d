#include "core/base/Text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace ts {
namespace {

/// Takes the run of digits at `at` and returns it less its leading zeros.
std::string_view takeDigits(std::string_view text, std::size_t& at) {
    while (at < text.size() && text[at] == '0')
        ++at;
    const std::size_t start = at;
    while (at < text.size() && isDigit(text[at]))
        ++at;
    return text.substr(start, at - start);
}

std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t above = row[j];
            row[j] = std::min({above + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
            diagonal = above;
        }
    }
    return row.back();
}

} // namespace

bool naturalLess(std::string_view a, std::string_view b) {
    std::size_t i = 0;
    std::size_t j = 0;
    while (i < a.size() && j < b.size()) {
        if (isDigit(a[i]) && isDigit(b[j])) {
            const std::string_view left = takeDigits(a, i);
            const std::string_view right = takeDigits(b, j);
            if (left != right)
                return left.size() != right.size() ? left.size() < right.size() : left < right;
        } else if (a[i] != b[j]) {
            return static_cast<unsigned char>(a[i]) < static_cast<unsigned char>(b[j]);
        } else {
            ++i;
            ++j;
        }
    }
    return i == a.size() && j == b.size() ? a < b : i == a.size();
}

std::string naturalKey(std::string_view text) {
    std::string key;
    key.reserve(text.size() + 12);
    for (std::size_t at = 0; at < text.size();) {
        if (!isDigit(text[at])) {
            key.push_back(text[at++]);
            continue;
        }
        // A number is a digit, so that it keeps its place among other characters, then its length, then itself.
        const std::size_t end = std::find_if_not(text.begin() + at, text.end(), isDigit) - text.begin();
        const std::size_t start = std::min(text.find_first_not_of('0', at), end);
        key.append("0").append((end - start) / 255, '\xFF').push_back(static_cast<char>((end - start) % 255));
        key.append(text.substr(start, end - start));
        at = end;
    }
    return key;
}

std::vector<std::string> closestNames(std::string_view wanted, const std::vector<std::string>& names) {
    constexpr std::size_t longest = 256;
    std::vector<std::pair<std::size_t, std::size_t>> ranked;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string_view name = names[i];
        const bool holdsIt = name.find(wanted) != std::string_view::npos;
        ranked.emplace_back(holdsIt ? 1 : editDistance(wanted.substr(0, longest), name.substr(0, longest)), i);
    }
    std::ranges::sort(ranked);
    std::vector<std::string> result;
    for (const auto& [distance, index] : ranked)
        if (result.size() < 3 && std::ranges::find(result, names[index]) == result.end())
            result.push_back(names[index]);
    return result;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? text.substr(0, 0)
                                           : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string lowerCase(std::string_view text) {
    std::string result(text);
    for (char& c : result)
        if (c >= 'A' && c <= 'Z')
            c = static_cast<char>(c - 'A' + 'a');
    return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> parts;
    for (std::size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
        parts.push_back(text.substr(0, at));
        text.remove_prefix(at + separator.size());
    }
    parts.push_back(text);
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string result;
    for (std::size_t i = 0; i < parts.size(); ++i)
        result.append(i == 0 ? "" : separator).append(parts[i]);
    return result;
}

std::string withReplaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

bool isAmong(std::string_view word, std::string_view list, std::string_view separator) {
    return std::ranges::count(split(list, separator), word) > 0;
}

bool holdsAnyOf(std::string_view text, std::initializer_list<std::string_view> pieces) {
    return std::ranges::any_of(pieces,
                               [text](std::string_view piece) { return text.find(piece) != std::string::npos; });
}

std::string grouped(std::int64_t count) {
    std::string digits = std::to_string(count);
    for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3)
        digits.insert(at, 1, ',');
    return digits;
}

std::string counted(std::int64_t count, std::string_view noun) {
    return grouped(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string durationText(double microseconds) {
    constexpr std::array units{" ns", " µs", " ms", " s"};
    double amount = microseconds * 1000;
    std::size_t unit = 0;
    for (; std::abs(amount) >= 999.5 && unit + 1 < units.size(); ++unit)
        amount /= 1000;
    const int decimals = unit == 0 || std::abs(amount) >= 99.95 ? 0 : std::abs(amount) >= 9.995 ? 1 : 2;
    std::array<char, 320> digits{};
    char* const end = std::to_chars(digits.begin(), digits.end(), amount, std::chars_format::fixed, decimals).ptr;
    return amount == 0 ? "0" : std::string(digits.data(), end) + units[unit];
}

std::string byteSize(std::uint64_t bytes) {
    if (bytes < 1024)
        return std::to_string(bytes) + " B";
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    for (; bytes >= 1024 * 1024 && unit + 1 < units.size(); ++unit)
        bytes /= 1024;
    const std::uint64_t tenths = (bytes * 10 + 512) / 1024;
    return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + " " + units[unit];
}

} // namespace ts
