#pragma once

#include "core/tables/Table.h"
#include "core/watch/Record.h"

namespace ts::watch {

/// What was found, in a sentence or two.
Cell verdictOf(const Record& record);
/// What was watched: "1,200 steps of 410 tensors. The scaler skipped 3 steps: …".
std::string extentOf(const Record& record);
/// "up climbs from 120 in step 0 to 41000 in step 19, which is 62.6% of the limit of f16".
std::string growthText(const Record& record, const Growth& growth);

/// The tensors: the origin, those that grow, and then the others by how near to their limits they have come.
std::vector<std::size_t> gravestFirst(const Record& record);

// Each keeps the record alive.
/// A row for each tensor.
Table watchedTable(const RecordPtr& record);
Table growingTable(const RecordPtr& record);

std::string watchText(const RecordPtr& record, bool colour);
std::string watchJson(const Record& record);

} // namespace ts::watch
