#pragma once

#include "core/base/Control.h"
#include "core/base/OutputFile.h"
#include "core/tables/Table.h"

#include <memory>
#include <span>

namespace ts {

inline constexpr std::size_t excelRowLimit = 1'048'576;

struct CellStyle {
    enum class Align { Left, Centre, Right };

    /// A literal in Excel's notation.
    std::string_view numberFormat = "General";
    Align align = Align::Left;
    /// 0xRRGGBB.
    std::optional<std::uint32_t> fill;
    std::optional<std::uint32_t> textColour;
    bool bold = false;
    bool border = false;
    bool wraps = false;

    auto operator<=>(const CellStyle&) const = default;
};

struct SheetLayout {
    /// Made legal and unique.
    std::string name;
    /// In characters, for each column.
    std::vector<double> widths;
    /// These stay in view, and the last of them has the filter's buttons.
    std::size_t headingRows = 1;
    std::size_t frozenColumns = 0;
    std::size_t dataRows = 0;
    /// Without one, nothing is frozen either.
    bool hasFilter = true;
};

/// Lines from the present sheet: x in its first column and a series in each of the next, below a row of names.
struct ChartLayout {
    std::string title;
    std::string xLabel;
    std::string yLabel;
    bool isLog = false;
    std::size_t points = 0;
    std::size_t series = 0;
};

using SheetId = std::size_t;

/// Writes an xlsx file sheet by sheet and row by row, in constant memory. Use it on one thread. Calls throw an Error.
///
/// Text is never a formula. NaN and infinity, which would corrupt the workbook as numbers, are text; so are integers
/// too long for a double.
class Spreadsheet {
public:
    explicit Spreadsheet(OutputFile& file);
    ~Spreadsheet();

    /// Gives it a fixed date of creation, so that the same content is the same file.
    void fixDate();
    void startSheet(const SheetLayout& layout);
    /// Rows count from 0, and must not go back. An empty cell is left out.
    void write(std::size_t row, std::size_t column, const Cell& cell, const CellStyle& style);
    /// Text across `count` columns.
    void writeAcross(std::size_t row, std::size_t column, std::size_t count, const std::string& text,
                     const CellStyle& style);
    SheetId sheet() const;
    /// Each returns how many rows it covers.
    std::size_t placePicture(std::size_t row, const std::string& png);
    std::size_t placeChart(SheetId sheet, std::size_t row, const ChartLayout& layout);
    /// Finishes the file and, unless asked to stop by then, puts it in place.
    void commit(const Control& control);

private:
    struct Book;
    std::unique_ptr<Book> m_book;
};

/// Cuts rows into runs of at most `limit`, one for each sheet. No rows still make one sheet.
std::vector<std::span<const std::size_t>> sheetsOf(std::span<const std::size_t> rows, std::size_t limit);

} // namespace ts
