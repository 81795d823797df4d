#pragma once

#include "core/tables/Table.h"

namespace ts {

/// The brief columns that have a value, aligned for a terminal.
std::string alignedText(const Table& table, bool colour);

/// Every column, with exact numbers. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csvText(const Table& table);
/// The same with tabs, for the clipboard.
std::string tsvText(const Table& table);

} // namespace ts
