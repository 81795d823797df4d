#pragma once

#include "core/investigation/Notes.h"
#include "core/investigation/Requests.h"
#include "core/sources/Source.h"

namespace ts {

/// All that someone has asked about some runs, as a plain value. A command line or a window builds one, a workspace
/// stores one, and results and reports are computed from one.
struct Investigation {
    std::vector<Source> sources;
    Requests requests = Requests::usual();
    std::vector<Note> notes;
    /// The page on show, and by page what is selected and in view.
    std::string page;
    Json views;
    ReportLayout report;
};

} // namespace ts
