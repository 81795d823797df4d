#include "core/logs/JsonColumns.h"

#include "core/base/Text.h"
#include "core/logs/Names.h"

#include <algorithm>

namespace ts::logs {
namespace {

std::vector<JsonColumn> splitColumnsOf(simdjson::dom::array names, simdjson::dom::array rows) {
    std::vector<JsonColumn> columns;
    for (const simdjson::dom::element name : names)
        if (name.get(columns.emplace_back().name) != simdjson::SUCCESS)
            return {};
    for (const simdjson::dom::element row : rows) {
        simdjson::dom::array cells;
        if (row.get(cells) != simdjson::SUCCESS || cells.size() != columns.size())
            return {};
        for (std::size_t at = 0; const simdjson::dom::element cell : cells)
            columns[at++].cells.push_back(cell);
    }
    return columns;
}

/// Of a list, or of an object whose keys number the rows; none of anything else.
std::vector<simdjson::dom::element> cellsOfColumn(simdjson::dom::element column) {
    std::vector<simdjson::dom::element> cells;
    if (simdjson::dom::array list; column.get(list) == simdjson::SUCCESS)
        for (const simdjson::dom::element cell : list)
            cells.push_back(cell);
    if (simdjson::dom::object numbered; column.get(numbered) == simdjson::SUCCESS) {
        for (const auto [row, cell] : numbered) {
            if (!parseNumber<Index>(row))
                return {};
            cells.push_back(cell);
        }
    }
    return cells;
}

} // namespace

std::vector<JsonColumn> columnsOf(simdjson::dom::object document) {
    std::vector<JsonColumn> columns;
    simdjson::dom::array names;
    simdjson::dom::array rows;
    if (document["columns"].get(names) == simdjson::SUCCESS && document["data"].get(rows) == simdjson::SUCCESS)
        columns = splitColumnsOf(names, rows);
    else
        for (const auto [name, column] : document)
            columns.push_back({name, cellsOfColumn(column)});
    const auto isOfALog = [](const JsonColumn& column) {
        const KeyedRows::Role role = KeyedRows::roleOfName(column.name);
        return role == KeyedRows::Role::Step || role == KeyedRows::Role::Epoch || isLossName(column.name);
    };
    const auto isWhole = [&](const JsonColumn& column) {
        return !column.cells.empty() && column.cells.size() == columns.front().cells.size();
    };
    return std::ranges::any_of(columns, isOfALog) && std::ranges::all_of(columns, isWhole) ? columns
                                                                                           : std::vector<JsonColumn>();
}

} // namespace ts::logs
