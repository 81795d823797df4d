#include "core/tables/TextTable.h"

#include "core/base/Text.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {
namespace {

std::string delimitedField(const Cell& cell, char separator) {
    std::string text = exactText(cell);
    if (!std::holds_alternative<std::string>(cell.value))
        return text;
    text = printable(text);
    if (const std::string_view start = trimmed(text);
        !start.empty() && std::string_view("=+-@").find(start[0]) != std::string_view::npos)
        text.insert(0, 1, '\'');
    // Semicolons are quoted too, as spreadsheets in many locales split at them.
    if (text.find_first_of(std::string{separator, '"', ';'}) == std::string::npos)
        return text;
    return '"' + withReplaced(std::move(text), "\"", "\"\"") + '"';
}

std::string delimitedText(const Table& table, char separator) {
    std::string text;
    const auto addLine = [&](const auto& cellOf) {
        for (const Column& column : table.columns)
            text.append(delimitedField(cellOf(column), separator)).push_back(separator);
        if (!text.empty())
            text.back() = '\n';
    };
    addLine([](const Column& column) { return Cell(column.key); });
    for (const std::size_t row : table.rows)
        addLine([row](const Column& column) { return column.cell(row); });
    return text;
}

std::string_view colourCode(Tone tone) {
    switch (tone) {
    case Tone::Good: return "\x1b[32m";
    case Tone::Bad: return "\x1b[1;31m";
    case Tone::Doubtful: return "\x1b[33m";
    default: return {};
    }
}

} // namespace

std::string alignedText(const Table& table, bool colour) {
    constexpr std::size_t widestPadding = 100;
    std::vector<std::string> lines(table.rows.size() + 1);
    for (const Column& column : table.columns) {
        if (!column.brief)
            continue;
        std::vector<std::pair<std::string, Tone>> cells{{column.title, Tone::Plain}};
        std::size_t width = characterCount(column.title);
        bool used = false;
        for (const std::size_t row : table.rows) {
            const Cell cell = column.cell(row);
            used = used || !cell.isEmpty();
            cells.emplace_back(!cell.isEmpty()             ? displayText(cell, column.look)
                               : column.look == Look::Text ? ""
                                                           : "-",
                               cell.tone);
            width = std::max(width, std::min(characterCount(cells.back().first), widestPadding));
        }
        for (std::size_t line = 0; used && line < lines.size(); ++line) {
            const auto& [text, tone] = cells[line];
            const std::size_t padding = width - std::min(width, characterCount(text));
            const std::string_view code = colour ? colourCode(tone) : "";
            const bool left = column.look == Look::Text;
            lines[line].append(left ? 0 : padding, ' ').append(code).append(text).append(code.empty() ? "" : "\x1b[0m");
            lines[line].append(left ? padding + 2 : 2, ' ');
        }
    }
    std::string result;
    for (const std::string& line : lines)
        if (!line.empty())
            result.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
    return result;
}

std::string csvText(const Table& table) {
    return delimitedText(table, ',');
}

std::string tsvText(const Table& table) {
    return delimitedText(table, '\t');
}

} // namespace ts
