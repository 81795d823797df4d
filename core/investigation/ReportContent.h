#pragma once

#include "core/investigation/Recipe.h"
#include "core/investigation/Results.h"
#include "core/report/Report.h"

namespace ts {

/// The text and the tables of a report; app/gui/report adds the pictures.
Report reportOf(const Investigation& investigation, const SourceList& sources, const Results& results,
                const std::optional<SavedWorkspace>& workspace, const std::string& path);

} // namespace ts
