#pragma once

// The cells of a table's records, and their numbers in any country's spelling.

#include <optional>
#include <string>
#include <vector>

namespace ts::logs {

using Cells = std::vector<std::string>;

/// A quoted cell may span lines; a quote that leads to no sound record within this many costs only its own line.
inline constexpr std::size_t mostRecordLines = 20;

/// The trimmed cells of a record; nothing if it ends inside quotes.
std::optional<Cells> cellsOf(std::string_view record, char separator);
bool isBlank(const Cells& cells);
bool holdsNumber(const Cells& cells);
bool repeatsAName(Cells names);

/// A cell's number if the decimal mark is a point, and if it is a comma. The other mark, or a space, may group digits.
struct CellNumber {
    std::optional<double> withPoint;
    std::optional<double> withComma;

    explicit CellNumber(std::string_view cell);

    bool exists() const { return withPoint || withComma; }
    /// Such as "1,234".
    bool isAmbiguous() const { return withPoint && withComma; }
    /// The decimal mark that this cell proves, or 0.
    char mark = 0;
};

/// Such as "12%" or "４": surely meant as a number, but not one whose value is certain.
bool isNearlyANumber(std::string_view cell);

} // namespace ts::logs
