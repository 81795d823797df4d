#include "core/tables/Workbook.h"

#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {
namespace {

const char* numberFormat(Look look) {
    switch (look) {
    case Look::Count:
    case Look::Bytes: return "#,##0";
    case Look::Micros:
    case Look::SignedMicros: return "#,##0.000";
    case Look::Error: return "0.000E+00";
    case Look::Ratio: return "0.0000000";
    case Look::Percent: return "0.000%";
    case Look::Level: return "0.0";
    default: return "General";
    }
}

double widthOf(const Column& column, std::span<const std::size_t> rows) {
    constexpr std::size_t filterButton = 3;
    std::size_t width = std::max<std::size_t>(column.key.size() + filterButton, column.look == Look::Text ? 0 : 11);
    for (std::size_t i = 0; i < rows.size(); i += 1 + rows.size() / 500)
        width = std::max(width, characterCount(displayText(column.cell(rows[i]), column.look)));
    return static_cast<double>(std::min<std::size_t>(width, 90) + 1);
}

CellStyle styleOf(Look look, Tone tone) {
    CellStyle style{numberFormat(look), look == Look::Text ? CellStyle::Align::Left : CellStyle::Align::Right};
    if (tone != Tone::Plain) {
        style.fill = tone == Tone::Bad ? 0xFFC7CE : tone == Tone::Good ? 0xC6EFCE : 0xFFEB9C;
        style.textColour = tone == Tone::Bad ? 0x9C0006 : tone == Tone::Good ? 0x006100 : 0x7F4F00;
    }
    return style;
}

void writeSheet(Spreadsheet& book, const Table& table, std::span<const std::size_t> rows, const Control& control) {
    SheetLayout layout{.name = table.name, .frozenColumns = table.frozenColumns, .dataRows = rows.size()};
    for (const Column& column : table.columns)
        layout.widths.push_back(widthOf(column, rows));
    book.startSheet(layout);
    for (std::size_t at = 0; at < table.columns.size(); ++at)
        book.write(0, at, table.columns[at].key, {.fill = 0x2F4B6E, .textColour = 0xFFFFFF, .bold = true});
    for (std::size_t line = 0; line < rows.size(); ++line) {
        if (line % 1024 == 0) {
            control.check();
            control.report(0.5 * line / static_cast<double>(rows.size())); // zipping takes the other half
        }
        for (std::size_t at = 0; at < table.columns.size(); ++at) {
            const Cell cell = table.columns[at].cell(rows[line]);
            book.write(line + 1, at, cell, styleOf(table.columns[at].look, cell.tone));
        }
    }
}

} // namespace

void addSheets(Spreadsheet& book, const Table& table, const Control& control, std::size_t rowsInASheet) {
    for (const std::span<const std::size_t> rows : sheetsOf(table.rows, rowsInASheet - 1))
        writeSheet(book, table, rows, control);
}

void writeWorkbook(OutputFile& file, const std::vector<Table>& tables, const Control& control,
                   std::size_t rowsInASheet) {
    Spreadsheet book(file);
    for (const Table& table : tables)
        addSheets(book, table, control, rowsInASheet);
    book.commit(control);
}

} // namespace ts
