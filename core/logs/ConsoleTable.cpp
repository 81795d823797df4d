#include "core/logs/ConsoleTable.h"

#include "core/logs/Numbers.h"
#include "core/logs/Scanning.h"

#include <cmath>

namespace ts::logs {
namespace {

/// Parted by tabs, bars and spaces, of which it takes two unless `atEverySpace`. A colon starts a progress bar.
std::vector<std::string_view> columnsOf(std::string_view line, bool atEverySpace) {
    line = line.substr(0, line.find(": "));
    line.remove_suffix(line.ends_with(':') ? 1 : 0);
    std::vector<std::string_view> columns;
    for (std::size_t start = skipping(" \t|", line, 0), end = start; start < line.size();
         start = end = skipping(" \t|", line, end)) {
        while (end < line.size() && !isOneOf(line[end], "\t|") &&
               !(line[end] == ' ' && (atEverySpace || !isLetter(charAt(line, end + 1)))))
            ++end;
        columns.push_back(line.substr(start, end - start));
    }
    return columns;
}

bool isStepColumn(std::string_view name) {
    return isAnyOf(name, {"step", "iter", "iteration"});
}

bool isPlaceColumn(std::string_view name) {
    return isStepColumn(name) || isAnyOf(name, {"epoch"});
}

} // namespace

void ConsoleTable::tryHeader(std::string_view line) {
    std::vector<std::string_view> names = columnsOf(line, false);
    if (names.size() == 1 && isPlaceColumn(names.front().substr(0, names.front().find(' '))))
        names = columnsOf(line, true);
    if (names.size() < (!names.empty() && isPlaceColumn(names.front()) ? 2 : 3) ||
        !std::ranges::all_of(names, [](std::string_view name) { return isLetter(name.front()); }) ||
        std::ranges::none_of(names, isScoreName))
        return;
    m_names.assign(names.begin(), names.end());
    for (std::string& name : m_names) { // "Box(P  R  mAP50)" has one bracket around several columns
        if (name.find('(') == npos || name.find(')') == npos) {
            std::erase(name, ')');
            std::ranges::replace(name, '(', ' ');
        }
    }
}

std::optional<ConsoleLine> ConsoleTable::rowOf(std::string_view line) const {
    if (m_names.empty())
        return std::nullopt;
    std::vector<std::string_view> cells = columnsOf(line, true);
    if (cells.size() > m_names.size())
        cells = columnsOf(line, false);
    if (cells.size() != m_names.size())
        return std::nullopt;
    ConsoleLine row;
    std::string prefix;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const std::string_view cell = cells[column];
        const std::string_view number = cell.substr(0, pastNumber(cell, 0));
        const std::optional<double> value = numberOf(number);
        const bool isPlace = isPlaceColumn(m_names[column]);
        if (!value && column == 0 && !isPlace)
            prefix = std::string(cell) + "/";
        else if (value ? isPlace && !std::isfinite(*value) : !marksABlank(cell))
            return std::nullopt;
        else if (!value || charAt(cell, number.size()) == ':')
            continue;
        else if (!isPlace)
            row.metrics.push_back({prefix + m_names[column], *value});
        else if (isStepColumn(m_names[column]))
            row.count(*value, Counter::Step, 0);
        else
            row.epoch = value;
    }
    return row.metrics.empty() ? std::nullopt : std::optional(row);
}

} // namespace ts::logs
