#pragma once

#include "core/tables/Spreadsheet.h"

namespace ts {

/// One sheet, or more if the table is long.
void addSheets(Spreadsheet& book, const Table& table, const Control& control, std::size_t rowsInASheet = excelRowLimit);

/// Writes an xlsx workbook with a sheet for each table, and commits `file`. A table with more rows than a sheet holds
/// goes on in further sheets.
void writeWorkbook(OutputFile& file, const std::vector<Table>& tables, const Control& control = {},
                   std::size_t rowsInASheet = excelRowLimit);

} // namespace ts
