#include "core/report/Table.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ts {
namespace {

std::string wholeText(Whole whole) {
    return std::abs(whole.value) < 0x1p63L ? std::to_string(static_cast<std::int64_t>(whole.value))
                                           : fmt::format("{:.0f}", whole.value);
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
    default: return fmt::format("{:.6g}", real);
    }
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

void sortRows(std::vector<std::size_t>& rows, const Column& column, bool descending) {
    struct Key {
        int group; ///< NaN is -1 or 1, beyond the numbers, and text is 2
        double number;
        std::size_t text;
        std::size_t row;
    };
    std::vector<Key> keys;
    std::vector<std::string> texts;
    std::vector<std::size_t> empty;
    keys.reserve(rows.size());
    for (const std::size_t row : rows) {
        const Cell cell = column.sortKey ? Cell(column.sortKey(row)) : column.cell(row);
        if (const std::optional<double> number = cell.number()) {
            const bool nan = std::isnan(*number);
            keys.push_back({nan ? (column.lowIsWorse ? -1 : 1) : 0, nan ? 0 : *number, 0, row});
        } else if (cell.isEmpty()) {
            empty.push_back(row);
        } else {
            keys.push_back({2, 0, texts.size(), row});
            texts.push_back(naturalKey(std::get<std::string>(cell.value)));
        }
    }
    const auto less = [&](const Key& a, const Key& b) {
        if (a.group != b.group)
            return a.group < b.group;
        return a.group == 2 ? texts[a.text] < texts[b.text] : a.number < b.number;
    };
    std::ranges::stable_sort(keys, [&](const Key& a, const Key& b) { return descending ? less(b, a) : less(a, b); });
    std::ranges::copy(empty, std::ranges::transform(keys, rows.begin(), &Key::row).out);
}

} // namespace ts
