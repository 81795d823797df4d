#include "core/logs/CsvCells.h"

#include "core/logs/Numbers.h"
#include "core/logs/Scanning.h"

#include <cmath>

namespace ts::logs {
namespace {

/// With an apostrophe for each kind of space that groups digits, and a plain minus.
std::string withPlainSigns(std::string_view cell) {
    std::string text(cell);
    for (const auto& [wide, plain] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
             {" ", "'"}, {"\u00A0", "'"}, {"\u202F", "'"}, {"\u2009", "'"}, {"’", "'"}, {"−", "-"}, {"∞", "inf"}})
        text = withReplaced(std::move(text), wide, plain);
    return text;
}

std::optional<double> numberWithMark(std::string text, char decimalMark) {
    const char groupMark = decimalMark == '.' ? ',' : '.';
    const std::size_t first = skipping("+-", text, 0);
    std::size_t end = pastDigits(text, first);
    if (end > first && end - first <= 3 && text[first] != '0')
        for (; (charAt(text, end) == groupMark || charAt(text, end) == '\'') && pastDigits(text, end + 1) == end + 4 &&
               !isOneOf(charAt(text, end + 4), "eE");
             end += 3)
            text.erase(end, 1);
    if (text.find(groupMark) != npos)
        return std::nullopt;
    std::ranges::replace(text, decimalMark, '.');
    return numberOf(text);
}

} // namespace

std::optional<Cells> cellsOf(std::string_view record, char separator) {
    Cells cells;
    if (record.find('"') == npos) {
        cells.reserve(std::ranges::count(record, separator) + 1);
        for (std::size_t start = 0, end = 0; end != npos; start = end + 1) {
            end = record.find(separator, start);
            cells.emplace_back(trimmed(record.substr(start, end - start)));
        }
        return cells;
    }
    cells.emplace_back();
    bool quoted = false;
    for (std::size_t i = 0; i < record.size(); ++i) {
        const char c = record[i];
        if (c == '"' && quoted && record.substr(i + 1).starts_with('"'))
            cells.back() += record[++i];
        else if (c == '"' && (quoted || trimmed(cells.back()).empty()))
            quoted = !quoted;
        else if (c == separator && !quoted)
            cells.emplace_back();
        else
            cells.back() += c;
    }
    for (std::string& cell : cells)
        cell = trimmed(cell);
    return quoted ? std::nullopt : std::optional(std::move(cells));
}

bool isBlank(const Cells& cells) {
    return std::ranges::all_of(cells, &std::string::empty);
}

bool holdsNumber(const Cells& cells) {
    return std::ranges::any_of(cells, [](const std::string& cell) { return CellNumber(cell).exists(); });
}

bool repeatsAName(Cells names) {
    std::erase(names, "");
    std::ranges::sort(names);
    return std::ranges::adjacent_find(names) != names.end();
}

CellNumber::CellNumber(std::string_view cell) : withPoint(printedNumberOf(cell)) {
    constexpr std::size_t longest = 64;
    if (withPoint) {
        const std::size_t first = skipping("+-", cell, 0);
        const std::size_t point = pastDigits(cell, first);
        if (charAt(cell, point) != '.')
            return;
        if (point > first && point <= first + 3 && cell[first] != '0' && point + 4 == cell.size() &&
            pastDigits(cell, point + 1) == cell.size())
            withComma = std::round(*withPoint * 1000);
        else
            mark = '.';
        return;
    }
    if (cell.empty() || cell.size() > longest || isLetter(cell.front()))
        return;
    const std::string text = withPlainSigns(cell);
    withPoint = numberWithMark(text, '.');
    if (text.find_first_of(".,") != npos) {
        withComma = numberWithMark(text, ',');
        mark = isAmbiguous() || !exists() ? '\0' : withPoint ? '.' : ',';
    }
}

bool isNearlyANumber(std::string_view cell) {
    const auto hasWideDigit = [cell] { // U+FF10 to U+FF19
        const std::size_t at = cell.find("\xEF\xBC");
        return at != std::string_view::npos && cell.substr(at, 3) >= "０" && cell.substr(at, 3) <= "９";
    };
    return (std::ranges::any_of(cell, isDigit) || hasWideDigit()) &&
           std::ranges::none_of(
               cell,
               [](char c) { return (isLetter(c) && c != 'e' && c != 'E') || c == '[' || c == ':' || c == '/'; }) &&
           std::ranges::count(cell, '-') < 2;
}

} // namespace ts::logs
