#pragma once

#include "core/investigation/Recipe.h"
#include "core/investigation/Results.h"
#include "core/report/Report.h"

namespace ts {

/// The text and the tables of a report; app/gui/report adds the pictures. Its sections start with one for each of
/// the investigation's exhibits. The results must outlive it.
Report reportOf(const Investigation& investigation, const SourceList& sources, const Results& results,
                const Recipe& recipe);

} // namespace ts
