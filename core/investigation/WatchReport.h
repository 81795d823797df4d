#pragma once

#include "core/investigation/Results.h"
#include "core/report/Report.h"

namespace ts {

/// Adds a watched run's findings and tables. If the report has other runs, their titles name this one.
void reportWatch(Report& report, const std::vector<Note>& notes, const Results::WatchedRun& run, bool hasOthers);

} // namespace ts
