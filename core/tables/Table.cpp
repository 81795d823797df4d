#include "core/tables/Table.h"

#include "core/base/Text.h"
#include "core/text/Unicode.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

namespace ts {
namespace {

std::string wholeText(Whole whole) {
    return std::abs(whole.value) < 0x1p63L ? std::to_string(static_cast<std::int64_t>(whole.value))
                                           : fmt::format("{:.0f}", whole.value);
}

struct SortKey {
    std::uint64_t bits;
    std::size_t row;
    std::size_t text = 0;
};

/// Bits that rise with the number.
std::uint64_t orderedBits(double number) {
    const auto bits = std::bit_cast<std::uint64_t>(number + 0.0); // -0 becomes 0
    return number < 0 ? ~bits : bits | std::uint64_t{1} << 63U;
}

void sortByBits(std::span<SortKey> keys, bool descending) {
    const auto before = [descending](const SortKey& a, const SortKey& b) {
        return descending ? b.bits < a.bits : a.bits < b.bits;
    };
    if (!std::ranges::is_sorted(keys, before))
        std::ranges::stable_sort(keys, before);
}

/// Sorts by seven bytes at a time, and ties by the next seven. Names share long prefixes and lie scattered in memory,
/// which makes comparing them whole several times slower.
void sortByText(std::span<SortKey> all, const std::vector<std::string>& texts, bool descending) {
    constexpr std::size_t step = 7;
    std::vector<std::pair<std::span<SortKey>, std::size_t>> pending{{all, 0}};
    while (!pending.empty()) {
        const auto [keys, from] = pending.back();
        pending.pop_back();
        for (SortKey& key : keys) {
            const std::string_view part = std::string_view(texts[key.text]).substr(from, step);
            key.bits = part.size(); // in the lowest byte, so that a text precedes its extensions
            for (std::size_t i = 0; i < part.size(); ++i)
                key.bits |= std::uint64_t{static_cast<unsigned char>(part[i])} << 8 * (step - i);
        }
        sortByBits(keys, descending);
        for (auto first = keys.begin(); first != keys.end();) {
            const auto last =
                std::find_if(first, keys.end(), [&](const SortKey& key) { return key.bits != first->bits; });
            if (last - first > 1 && first->bits % 256 == step)
                pending.emplace_back(std::span(first, last), from + step);
            first = last;
        }
    }
}

} // namespace

std::optional<double> Cell::number() const {
    if (const auto* whole = std::get_if<Whole>(&value))
        return static_cast<double>(whole->value);
    if (const auto* real = std::get_if<double>(&value))
        return *real;
    return std::nullopt;
}

std::vector<std::size_t> allRows(std::size_t count) {
    std::vector<std::size_t> rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

std::string displayText(const Cell& cell, Look look) {
    if (const auto* text = std::get_if<std::string>(&cell.value))
        return printable(*text);
    if (const auto* whole = std::get_if<Whole>(&cell.value))
        return look == Look::Count && std::abs(whole->value) < 1e18L ? grouped(static_cast<std::int64_t>(whole->value))
                                                                     : wholeText(*whole);
    if (cell.isEmpty())
        return "–";
    const double real = std::get<double>(cell.value);
    if (!std::isfinite(real))
        return exactText(cell);
    switch (look) {
    case Look::Error: return real == 0 ? "0" : fmt::format("{:.2e}", real);
    case Look::Ratio: return fmt::format("{:.7f}", real);
    case Look::Level: return fmt::format("{:.1f}", real);
    case Look::Percent: return percentText(real);
    case Look::Micros: return durationText(real);
    case Look::SignedMicros: return (real > 0 ? "+" : "") + durationText(real);
    case Look::Bytes:
        return (real < 0 ? "-" : "") + byteSize(static_cast<std::uint64_t>(std::min(std::abs(real), 1e19)));
    default: return fmt::format("{:.6g}", real);
    }
}

std::string percentText(double fraction) {
    const double percent = 100 * fraction;
    if (!std::isfinite(percent))
        return shortText(percent);
    const double size = std::abs(percent);
    return (size == 0 || size >= 99.95 ? fmt::format("{:.0f}", percent)
            : size < 1e-3              ? fmt::format("{:.1e}", percent)
                                       : fmt::format("{:#.3g}", percent)) +
           "%";
}

std::string shortText(double value, int digits) {
    if (!std::isfinite(value))
        return std::isnan(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
    if (std::abs(value) >= std::pow(10, digits) && std::abs(value) < 1e6)
        return fmt::format("{:.0f}", value);
    const std::string text = fmt::format("{:.{}g}", value + 0.0, digits); // -0 becomes 0
    const std::size_t exponent = text.find('e');
    return exponent == std::string::npos
               ? text
               : text.substr(0, exponent + 1) + std::to_string(std::stoi(text.substr(exponent + 1)));
}

std::string evenText(std::optional<double> value, int digits) {
    if (!value || *value == 0 || !std::isfinite(*value))
        return value ? shortText(*value) : "–";
    const double size = std::abs(*value);
    const bool isWhole = size >= std::pow(10, digits - 1) - 0.05 && size < 99999.5;
    return isWhole ? fmt::format("{:.0f}", *value) : fmt::format("{:#.{}g}", *value, digits);
}

std::string exactText(const Cell& cell) {
    if (const auto* text = std::get_if<std::string>(&cell.value))
        return validUtf8(*text);
    if (const auto* whole = std::get_if<Whole>(&cell.value))
        return wholeText(*whole);
    if (const auto* real = std::get_if<double>(&cell.value))
        return std::isnan(*real) ? "nan" : fmt::format("{}", *real);
    return {};
}

void nestRows(std::vector<std::size_t>& rows, const decltype(Table::parentOf)& parentOf) {
    const std::size_t root = rows.size();
    std::vector<std::uint32_t> sizes(root + 1, 1);
    for (std::size_t row = root; row-- > 0;)
        sizes[parentOf(row).value_or(root)] += sizes[row];
    // Each row's place is first counted from its parent's.
    std::vector<std::uint32_t> places(root);
    std::vector<std::uint32_t> taken(root + 1);
    for (const std::size_t row : rows) {
        std::uint32_t& next = taken[parentOf(row).value_or(root)];
        places[row] = next;
        next += sizes[row];
    }
    for (std::size_t row = 0; row < root; ++row) {
        if (const std::optional<std::size_t> parent = parentOf(row))
            places[row] += places[*parent] + 1;
        rows[places[row]] = row;
    }
}

void sortRows(std::vector<std::size_t>& rows, const Column& column, bool descending, const Control& control) {
    std::vector<SortKey> numbers;
    std::vector<SortKey> words;
    std::vector<std::string> texts;
    std::vector<std::size_t> empty;
    for (const std::size_t row : rows) {
        control.check();
        const Cell cell = column.sortKey ? Cell(column.sortKey(row)) : column.cell(row);
        if (const std::optional<double> number = cell.number()) {
            numbers.push_back(
                {std::isnan(*number) ? (column.lowIsWorse ? 0 : ~std::uint64_t{0}) : orderedBits(*number), row});
        } else if (cell.isEmpty()) {
            empty.push_back(row);
        } else {
            words.push_back({0, row, texts.size()});
            texts.push_back(naturalKey(std::get<std::string>(cell.value)));
        }
    }
    sortByBits(numbers, descending);
    sortByText(words, texts, descending);
    auto next = std::ranges::transform(descending ? words : numbers, rows.begin(), &SortKey::row).out;
    next = std::ranges::transform(descending ? numbers : words, next, &SortKey::row).out;
    std::ranges::copy(empty, next);
}

} // namespace ts
