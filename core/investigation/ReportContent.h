#pragma once

#include "core/investigation/Results.h"
#include "core/report/Report.h"

namespace ts {

/// The workspace that an investigation was opened from or saved to, with the requests that it holds.
struct SavedWorkspace {
    std::string path;
    Requests requests;
};

/// The text and the tables of a report; app/gui/report adds the pictures.
Report reportOf(const Investigation& investigation, const SourceList& sources, const Results& results,
                const std::optional<SavedWorkspace>& workspace);

} // namespace ts
