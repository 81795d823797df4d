#include "core/base/Text.h"
#include "core/logs/KeyedRows.h"
#include "core/logs/Names.h"
#include "core/logs/Readers.h"

#include <algorithm>
#include <deque>

namespace ts::logs {
namespace {

/// The years 2010 to 2060, as a spreadsheet keeps dates.
bool isDayNumber(double time) {
    return time > 40'179 && time < 58'441;
}

class CsvReader final : public LineReader {
public:
    explicit CsvReader(CsvHeader header) : m_header(std::move(header)) {}

    void read(const Lines& lines, RawRun& run) override {
        if (m_columns.empty())
            setColumns(m_header.cells, m_header.line, run);
        lines.forEach([&](std::string_view line, Index number) {
            if (number > m_header.line)
                m_waiting.push_back({std::string(line), number, lines.isUnfinished()});
            else if (isRowOfNumbers(cellsOf(line, m_header.separator).value_or(Cells())))
                run.warnAtLine(number, "skipped a row of numbers above the header");
            takeRecords(run, false);
        });
        m_adder.add(m_rows, 0, run);
        m_rows.clear();
    }

    void finish(RawRun& run) const override {
        CsvReader copy = *this;
        copy.takeRecords(run, true);
        copy.m_adder.add(copy.m_rows, 0, run);
        copy.m_adder.finish(run);
    }

private:
    struct Column {
        std::string name;
        std::optional<KeyedRows::KeyId> key;
        /// The last one that its own cells proved, or else the table's.
        char decimalMark = 0;
        bool isScore = false;
        bool hasNumber = false;
    };

    void setColumns(const Cells& names, Index line, RawRun& run) {
        if (repeatsAName(names))
            run.warnAtLine(line, "several columns have one name, and make one series");
        m_columns.clear();
        for (const std::string& name : names) {
            const bool isRead = !name.empty() && !name.ends_with("__MIN") && !name.ends_with("__MAX");
            m_columns.push_back({name, isRead ? std::optional(m_rows.keyOf(name)) : std::nullopt, m_header.decimalMark,
                                 isScoreName(name)});
        }
        while (m_columns.size() > 1 && m_columns.back().name.empty())
            m_columns.pop_back();
        m_widest = names.size();
        addInnerRuns(run);
    }

    /// A W&B export names each column "RUN - NAME".
    void addInnerRuns(RawRun& run) const {
        std::vector<std::string> labels;
        for (const Column& column : m_columns) {
            if (!column.key || m_rows.roleOf(*column.key) != KeyedRows::Role::Metric)
                continue;
            const std::size_t split = column.name.rfind(" - ");
            if (split == std::string::npos)
                return;
            labels.push_back(column.name.substr(0, split));
        }
        for (const std::string& label : labels)
            run.addInnerRun(label);
    }

    /// A resumed run writes its header again, perhaps with other columns.
    bool isHeader(const Cells& cells) const {
        const auto isKnown = [this](const std::string& cell) {
            return !cell.empty() && std::ranges::count(m_columns, cell, &Column::name) > 0;
        };
        return cells.size() > 1 && !holdsNumber(cells) && (namesAPlace(cells) || std::ranges::any_of(cells, isKnown));
    }

    /// Empty cells at the end do not count.
    bool fits(const Cells& cells) const {
        return cells.size() >= m_columns.size() &&
               std::all_of(cells.begin() + static_cast<Index>(std::min(m_widest, cells.size())), cells.end(),
                           [](const std::string& cell) { return cell.empty(); });
    }

    void takeRecords(RawRun& run, bool atEnd) {
        while (!m_waiting.empty()) {
            std::string record = m_waiting.front().text;
            std::optional<Cells> cells = cellsOf(record, m_header.separator);
            std::size_t lines = 1;
            for (; !cells && lines < m_waiting.size(); ++lines)
                cells = cellsOf(record.append("\n").append(m_waiting[lines].text), m_header.separator);
            if (!cells && lines < mostRecordLines && !atEnd)
                return;
            const Index line = m_waiting.front().number;
            if (cells && isHeader(*cells)) {
                setColumns(*cells, line, run);
            } else if (cells && fits(*cells) && !isBlank(*cells)) {
                addRow(*cells, line, m_waiting[lines - 1].isUnfinished, run);
            } else if (!cells || !isBlank(*cells)) {
                run.warnAtLine(line, "skipped a row that does not have the header's " +
                                         counted(std::ssize(m_columns), "cell"));
                lines = 1;
            }
            m_waiting.erase(m_waiting.begin(), m_waiting.begin() + static_cast<Index>(lines));
        }
    }

    void addRow(const Cells& cells, Index line, bool isUnfinished, RawRun& run) {
        for (std::size_t at = 0; at < m_columns.size(); ++at) {
            Column& column = m_columns[at];
            const std::string& cell = cells[at];
            if (!column.key || (isUnfinished && cell.empty() && at + 1 == cells.size())) // it may be still to come
                continue;
            if (cell.empty())
                m_rows.addBlank(*column.key);
            else if (const CellNumber number(cell); number.exists())
                m_rows.addNumber(*column.key, valueOf(number, cell, column, line, run));
            else if (m_rows.roleOf(*column.key) == KeyedRows::Role::Metric &&
                     (isNearlyANumber(cell) || (column.isScore && std::ranges::any_of(cell, isDigit))))
                m_rows.addUnread(*column.key, true);
            else
                m_rows.addText(*column.key, cell);
        }
        m_rows.endRow(line);
    }

    double valueOf(const CellNumber& number, std::string_view cell, Column& column, Index line, RawRun& run) const {
        if (!std::exchange(column.hasNumber, true) && m_rows.roleOf(*column.key) == KeyedRows::Role::Time &&
            isDayNumber(number.withPoint ? *number.withPoint : *number.withComma))
            run.warnAtLine(line, "'" + column.name + "' was read as seconds, but may be a spreadsheet's count of days");
        column.decimalMark = number.mark != 0 ? number.mark : column.decimalMark;
        if (!number.isAmbiguous())
            return number.withPoint ? *number.withPoint : *number.withComma;
        if (column.decimalMark != 0)
            return column.decimalMark == '.' ? *number.withPoint : *number.withComma;
        const bool hasComma = cell.find(',') != std::string_view::npos;
        const bool isInDoubt = hasComma || m_header.separator == ';';
        const bool groups =
            isInDoubt && (m_header.separator == ',' || m_rows.roleOf(*column.key) == KeyedRows::Role::Step);
        if (isInDoubt)
            run.warnAtLine(line, std::string("the ") + (hasComma ? "comma" : "point") + " in a cell of '" +
                                     column.name + "' may group thousands or mark decimals, and was read as " +
                                     (groups ? "grouping" : "the decimal mark"));
        return hasComma != groups ? *number.withComma : *number.withPoint;
    }

    CsvHeader m_header;
    KeyedRows m_rows;
    /// Up to the last that has a name.
    std::vector<Column> m_columns;
    /// The cells of the header.
    std::size_t m_widest = 0;
    RowAdder m_adder;
    std::deque<NumberedLine> m_waiting;
};

} // namespace

std::unique_ptr<LineReader> csvReader(const CsvHeader& header) {
    return std::make_unique<CsvReader>(header);
}

} // namespace ts::logs
