#include "core/report/Excerpt.h"

#include "core/base/Text.h"
#include "core/text/Unicode.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts {

Excerpt::Excerpt(const Table& table, std::size_t firstRows, std::size_t mostRows) {
    constexpr std::size_t longest = 120;
    std::vector<const Column*> columns;
    for (const Column& column : table.columns) {
        const auto saysNothing = [&](std::size_t row) {
            const Cell cell = column.cell(row);
            return cell.isEmpty() ||
                   (cell.number() == 0 && column.look != Look::Percent && &column != table.columns.data());
        };
        if (!column.brief || std::ranges::all_of(table.rows, saysNothing))
            continue;
        columns.push_back(&column);
        titles.push_back(printable(column.title));
        isNumeric.push_back(column.look != Look::Text);
    }
    bool hasGaps = false;
    for (std::size_t line = 0; line < table.rows.size() && rows.size() < mostRows; ++line) {
        const std::size_t row = table.rows[line];
        if (line >= firstRows && table.rows.size() > mostRows &&
            std::ranges::none_of(columns, [row](const Column* column) { return column->cell(row).tone == Tone::Bad; }))
            continue;
        hasGaps = line >= firstRows;
        std::vector<Entry>& entries = rows.emplace_back();
        for (const Column* column : columns) {
            const Cell cell = column->cell(row);
            const std::string text = displayText(cell, column->look);
            entries.push_back(
                {characterCount(text) > longest ? std::string(firstCharacters(text, longest - 1)) + "…" : text,
                 cell.tone});
        }
    }
    if (rows.size() < table.rows.size())
        footnote = fmt::format("These are the first {} of {} rows{}. The xlsx report has all.", firstRows,
                               grouped(std::ssize(table.rows)),
                               hasGaps ? fmt::format(", and the next {} that fail", rows.size() - firstRows) : "");
}

} // namespace ts
