#include "core/logs/CsvHeader.h"

#include "core/logs/KeyedRows.h"
#include "core/logs/Names.h"
#include "core/logs/Scanning.h"

#include <span>

namespace ts::logs {
namespace {

constexpr std::string_view separators = "\t;,|";
constexpr std::size_t mostTitles = 20;

struct Record {
    Cells cells;
    const NumberedLine* lastLine;
};

std::vector<Record> recordsOf(const std::vector<NumberedLine>& lines, char separator) {
    std::vector<Record> records;
    for (std::size_t first = 0, last = 0; first < lines.size(); first = ++last) {
        std::string text = lines[first].text;
        std::optional<Cells> cells = cellsOf(text, separator);
        while (!cells && last + 1 < std::min(lines.size(), first + mostRecordLines))
            cells = cellsOf(text.append("\n").append(lines[++last].text), separator);
        if (!cells)
            last = first;
        if (!cells || !isBlank(*cells))
            records.push_back({std::move(cells).value_or(Cells{"\""}), &lines[last]});
    }
    return records;
}

CsvHeader headerAt(std::span<const Record> records, char separator) {
    CsvHeader header{separator, records.front().lastLine->number, records.front().cells};
    if (header.cells.front().starts_with('#')) // as numpy.savetxt writes it
        header.cells.front() = trimmed(std::string_view(header.cells.front()).substr(1));
    std::string marks;
    for (const Record& record : records.subspan(1))
        for (const std::string& cell : record.cells)
            if (const char mark = CellNumber(cell).mark; mark != 0 && !isOneOf(mark, marks))
                marks += mark;
    header.decimalMark = marks.size() == 1 ? marks.front() : '\0';
    return header;
}

/// A header that names the step or the epoch, with a row of numbers soon after it, whether that fits or not.
std::optional<CsvHeader> headerWithAPlace(std::span<const Record> records, char separator) {
    constexpr std::size_t nearby = 5;
    for (std::size_t titles = 0; titles < mostTitles && records.size() > 1; records = records.subspan(1)) {
        titles += records.front().cells.front().starts_with('#') ? 0 : 1;
        if (holdsNumber(records.front().cells))
            continue;
        const auto isRow = [](const Record& record) { return record.cells.size() > 1 && holdsNumber(record.cells); };
        if (std::ranges::none_of(records.first(std::min(nearby, records.size())), isRow))
            continue;
        if (CsvHeader header = headerAt(records, separator); namesAPlace(header.cells)) {
            const Record& next = records[1];
            if (next.cells.size() == header.cells.size() && !holdsNumber(next.cells) && !namesAPlace(next.cells))
                header.line = next.lastLine->number; // units
            return header;
        }
    }
    return std::nullopt;
}

/// Any row of names that most of the next rows fit, or at least are rows of numbers.
std::optional<CsvHeader> headerOfMostRows(std::span<const Record> records, char separator) {
    for (std::size_t first = 0; first < mostTitles && first + 1 < records.size(); ++first) {
        const Cells& names = records[first].cells;
        const auto fits = [&](const Record& row) { return row.cells.size() == names.size() && holdsNumber(row.cells); };
        if (names.size() < 2 || holdsNumber(names) || !fits(records[first + 1]))
            continue;
        std::span after = records.subspan(first + 1, std::min<std::size_t>(100, records.size() - first - 1));
        after = after.first(after.size() - (after.back().lastLine->isUnfinished ? 1 : 0));
        const auto belongs = [&](const Record& row) { return fits(row) || isRowOfNumbers(row.cells); };
        if (4 * std::ranges::count_if(after, belongs) < 3 * std::ssize(after))
            continue;
        CsvHeader header = headerAt(records.subspan(first), separator);
        if (const Cells& above = records[std::max<std::size_t>(first, 1) - 1].cells;
            repeatsAName(names) && above.size() == names.size() && !repeatsAName(above) && !holdsNumber(above))
            header.cells = above; // these were units
        return header;
    }
    return std::nullopt;
}

} // namespace

bool namesAPlace(const Cells& cells) {
    return cells.size() > 1 && !holdsNumber(cells) && std::ranges::any_of(cells, [](const std::string& cell) {
               const KeyedRows::Role role = KeyedRows::roleOfName(cell);
               return role == KeyedRows::Role::Step || role == KeyedRows::Role::Epoch;
           });
}

bool isRowOfNumbers(const Cells& cells) {
    const Index numbers =
        std::ranges::count_if(cells, [](const std::string& cell) { return CellNumber(cell).exists(); });
    return numbers > 1 && 2 * numbers >= std::ssize(cells) - std::ranges::count(cells, "");
}

std::optional<CsvHeader> findCsvHeader(const std::vector<NumberedLine>& lines) {
    std::optional<CsvHeader> plain;
    for (const char separator : separators) {
        const std::vector<Record> records = recordsOf(lines, separator);
        std::optional<CsvHeader> header = headerWithAPlace(records, separator);
        if (header)
            return header;
        if (!plain && separator != '|') // console logs have tables of settings with bars
            plain = headerOfMostRows(records, separator);
    }
    return plain;
}

std::optional<Problem> faultOfTable(const std::vector<NumberedLine>& lines) {
    for (const char separator : separators) {
        const std::vector<Record> records = recordsOf(lines, separator);
        if (records.empty())
            continue;
        if (const Cells& last = records.back().cells;
            namesAPlace(last) || (last.size() > 1 && !holdsNumber(last) && std::ranges::any_of(last, isLossName)))
            return Problem{.cause = "the table has a header, but no rows"};
        if (4 * std::ranges::count_if(records, isRowOfNumbers, &Record::cells) >= 3 * std::ssize(records))
            return Problem{.cause = "the table has no header", .remedy = "add a first line of column names"};
    }
    return std::nullopt;
}

} // namespace ts::logs
