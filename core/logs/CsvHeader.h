#pragma once

#include "core/logs/CsvCells.h"
#include "core/logs/Run.h"

namespace ts::logs {

struct CsvHeader {
    char separator = ',';
    /// The last that is no row.
    Index line = 0;
    Cells cells;
    /// The one that the first rows prove, or 0.
    char decimalMark = 0;

    bool operator==(const CsvHeader&) const = default;
};

struct NumberedLine {
    std::string text;
    Index number = 0;
    bool isUnfinished = false;
};

/// From a file's first lines that are not blank.
std::optional<CsvHeader> findCsvHeader(const std::vector<NumberedLine>& lines);
/// Why those lines, which look like a table, are none; nothing if they do not look like one.
std::optional<Problem> faultOfTable(const std::vector<NumberedLine>& lines);

/// Names, of which one is a step's or an epoch's.
bool namesAPlace(const Cells& cells);
/// At least two numbers, and no more of other text.
bool isRowOfNumbers(const Cells& cells);

} // namespace ts::logs
