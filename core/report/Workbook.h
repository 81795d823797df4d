#pragma once

#include "core/base/Control.h"
#include "core/base/OutputFile.h"
#include "core/report/Table.h"

namespace ts {

inline constexpr std::size_t excelRowLimit = 1'048'576;

/// Writes an xlsx workbook with a sheet for each table, and commits `file`. A table with more rows than a sheet holds
/// goes on in further sheets.
///
/// Text is never a formula. NaN and infinity, which would corrupt the workbook as numbers, are text; so are integers
/// too long for a double.
void writeWorkbook(OutputFile& file, const std::vector<Table>& tables, const Control& control = {},
                   std::size_t rowsInASheet = excelRowLimit);

} // namespace ts
