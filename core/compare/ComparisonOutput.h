#pragma once

#include "core/compare/Comparison.h"
#include "core/compare/MetricRows.h"
#include "core/json/JsonWriter.h"
#include "core/tables/Table.h"

namespace ts {

/// One line for each row. `rows` must outlive the table.
Table pairTable(const std::vector<PairRow>& rows);

/// What was compared, how, and with what result: the second sheet of the workbook. It owns its text.
Table summaryTable(const Comparison& comparison, std::size_t exportedRows);

/// The members of one of the JSON's "pairs".
void writePairFields(JsonWriter& json, const PairRow& row);
std::string comparisonJson(const Comparison& comparison, bool allowsNonFinite = false);
std::string comparisonText(const Comparison& comparison, bool colour);
/// The text without its table: the diagnosis, the worst element of the origin and of a few other rows that fail by
/// themselves, the remarks and the counts.
std::vector<std::string> findingLines(const Comparison& comparison);

} // namespace ts
