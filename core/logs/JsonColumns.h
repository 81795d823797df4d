#pragma once

#include "core/logs/Json.h"
#include "core/logs/KeyedRows.h"

namespace ts::logs {

/// The cells of a table that JSON holds by column, with their names.
struct JsonColumn {
    std::string_view name;
    std::vector<simdjson::dom::element> cells;
};

/// Reads a dict of lists, as a Keras history is, or what pandas' to_json() writes by default or with orient="split".
/// Empty unless the columns are of one length, and one of them is a step, an epoch or a loss.
std::vector<JsonColumn> columnsOf(simdjson::dom::object document);

} // namespace ts::logs
