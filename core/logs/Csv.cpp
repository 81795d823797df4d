#include "core/base/Text.h"
#include "core/logs/KeyedRows.h"
#include "core/logs/Numbers.h"
#include "core/logs/Readers.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <span>

namespace ts::logs {
namespace {

using Cells = std::vector<std::string>;

/// The trimmed cells of a record; nothing if it ends inside quotes.
std::optional<Cells> cellsOf(std::string_view record, char separator) {
    Cells cells(1);
    bool quoted = false;
    for (std::size_t i = 0; i < record.size(); ++i) {
        const char c = record[i];
        if (c == '"' && quoted && record.substr(i + 1).starts_with('"'))
            cells.back() += record[++i];
        else if (c == '"' && (quoted || trimmed(cells.back()).empty()))
            quoted = !quoted;
        else if (c == separator && !quoted)
            cells.emplace_back();
        else
            cells.back() += c;
    }
    for (std::string& cell : cells)
        cell = trimmed(cell);
    return quoted ? std::nullopt : std::optional(std::move(cells));
}

std::optional<double> numberInCell(std::string_view cell, char separator) {
    if (separator == ',' || cell.find(',') == std::string_view::npos)
        return numberOf(cell);
    std::string plain(cell);
    std::erase(plain, '.');
    std::ranges::replace(plain, ',', '.');
    return numberOf(plain);
}

bool isBlank(const Cells& cells) {
    return std::ranges::all_of(cells, &std::string::empty);
}

bool holdsNumber(const Cells& cells, char separator) {
    return std::ranges::any_of(
        cells, [separator](const std::string& cell) { return numberInCell(cell, separator).has_value(); });
}

/// Such as "1,234.5", "12%" or "−3": surely meant as a number, but not one whose value is certain.
bool isNearlyANumber(std::string_view cell) {
    const auto hasWideDigit = [cell] { // U+FF10 to U+FF19
        const std::size_t at = cell.find("\xEF\xBC");
        return at != std::string_view::npos && cell.substr(at, 3) >= "０" && cell.substr(at, 3) <= "９";
    };
    return (std::ranges::any_of(cell, isDigit) || hasWideDigit()) &&
           std::ranges::none_of(
               cell,
               [](char c) { return (isLetter(c) && c != 'e' && c != 'E') || c == '[' || c == ':' || c == '/'; }) &&
           std::ranges::count(cell, '-') < 2;
}

bool repeatsAName(Cells names) {
    std::erase(names, "");
    std::ranges::sort(names);
    return std::ranges::adjacent_find(names) != names.end();
}

class CsvReader final : public LineReader {
public:
    explicit CsvReader(CsvHeader header) : m_header(std::move(header)) {
        for (const std::string& name : m_header.cells)
            m_keys.push_back(name.empty() || name.ends_with("__MIN") || name.ends_with("__MAX")
                                 ? std::nullopt
                                 : std::optional(m_rows.keyOf(name)));
    }

    void read(const Lines& lines, RawRun& run) override {
        addInnerRuns(run);
        if (lines.firstNumber == 1 && repeatsAName(m_header.cells))
            run.warnAtLine(m_header.line, "several columns have one name, and make one series");
        lines.forEach([&](std::string_view line, Index number) {
            if (number > m_header.line)
                m_waiting.push_back({std::string(line), number});
            takeRecords(run, false);
        });
        m_adder.add(m_rows, run);
        m_rows.clear();
    }

    void finish(RawRun& run) const override {
        CsvReader copy = *this;
        copy.takeRecords(run, true);
        copy.m_adder.add(copy.m_rows, run);
    }

private:
    /// A W&B export names each column "RUN - NAME".
    void addInnerRuns(RawRun& run) const {
        std::vector<std::string> labels;
        for (std::size_t column = 0; column < m_keys.size(); ++column) {
            if (!m_keys[column] || m_rows.roleOf(*m_keys[column]) != KeyedRows::Role::Metric)
                continue;
            const std::size_t split = m_header.cells[column].rfind(" - ");
            if (split == std::string::npos)
                return;
            labels.push_back(m_header.cells[column].substr(0, split));
        }
        for (const std::string& label : labels)
            run.addInnerRun(label);
    }

    /// A quoted cell may span lines; a quote that leads to no sound record within a few costs only its own line.
    void takeRecords(RawRun& run, bool atEnd) {
        constexpr std::size_t mostLines = 20;
        while (!m_waiting.empty()) {
            std::string record = m_waiting.front().text;
            std::optional<Cells> cells = cellsOf(record, m_header.separator);
            std::size_t lines = 1;
            for (; !cells && lines < m_waiting.size(); ++lines)
                cells = cellsOf(record.append("\n").append(m_waiting[lines].text), m_header.separator);
            if (!cells && lines < mostLines && !atEnd)
                return;
            const bool fits = cells && cells->size() == m_keys.size();
            if (fits && *cells != m_header.cells)
                addRow(*cells, m_waiting.front().number, run);
            else if (!fits && !(cells && isBlank(*cells)))
                run.warnAtLine(m_waiting.front().number,
                               "skipped a row that does not have the header's " + counted(std::ssize(m_keys), "cell"));
            m_waiting.erase(m_waiting.begin(), m_waiting.begin() + static_cast<Index>(fits ? lines : 1));
        }
    }

    void addRow(const Cells& cells, Index line, RawRun& run) {
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (!m_keys[column] || cells[column].empty())
                continue;
            const KeyedRows::Role role = m_rows.roleOf(*m_keys[column]);
            const std::optional<double> number = numberInCell(cells[column], m_header.separator);
            const auto warn = [&](const char* fault) {
                run.warnAtLine(line, "a cell of '" + m_header.cells[column] + "' " + fault);
            };
            if (number && role == KeyedRows::Role::Step && std::isfinite(*number) && *number != std::floor(*number))
                warn("is not whole; if its dots group digits, save the file without them");
            else if (!number && role == KeyedRows::Role::Time && !firstDateIn(cells[column]))
                warn("was skipped, as it is neither seconds nor YYYY-MM-DD hh:mm:ss");
            else if (!number && isNearlyANumber(cells[column]))
                warn("was skipped, as it is not a plain number");
            number ? m_rows.addNumber(*m_keys[column], *number) : m_rows.addText(*m_keys[column], cells[column]);
        }
        m_rows.endRow();
    }

    CsvHeader m_header;
    KeyedRows m_rows;
    std::vector<std::optional<KeyedRows::KeyId>> m_keys;
    RowAdder m_adder;
    std::deque<NumberedLine> m_waiting;
};

} // namespace

std::optional<CsvHeader> findCsvHeader(const std::vector<NumberedLine>& lines) {
    for (const char separator : {'\t', ';', ','}) {
        std::vector<std::pair<Cells, const NumberedLine*>> rows;
        for (const NumberedLine& line : lines)
            if (Cells cells = cellsOf(line.text, separator).value_or(Cells{"\""}); !isBlank(cells))
                rows.emplace_back(std::move(cells), &line);
        for (std::size_t first = 0; first < 20 && first + 1 < rows.size(); ++first) {
            const Cells& header = rows[first].first;
            const auto fits = [&](const auto& row) {
                return row.first.size() == header.size() && holdsNumber(row.first, separator);
            };
            if (header.size() < 2 || holdsNumber(header, separator) || !fits(rows[first + 1]))
                continue;
            std::span after = std::span(rows).subspan(first + 1, std::min<std::size_t>(100, rows.size() - first - 1));
            after = after.first(after.size() - (after.back().second->isUnfinished ? 1 : 0));
            if (4 * std::ranges::count_if(after, fits) < 3 * std::ssize(after))
                continue;
            const bool isUnits = first > 0 && repeatsAName(header) && rows[first - 1].first.size() == header.size() &&
                                 !repeatsAName(rows[first - 1].first) && !holdsNumber(rows[first - 1].first, separator);
            return CsvHeader{separator, rows[first].second->number, isUnits ? rows[first - 1].first : header};
        }
    }
    return std::nullopt;
}

std::unique_ptr<LineReader> csvReader(const CsvHeader& header) {
    return std::make_unique<CsvReader>(header);
}

} // namespace ts::logs
