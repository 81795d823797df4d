#pragma once

#include "app/gui/traceplots/Chart.h"
#include "app/gui/traceplots/TimeBars.h"
#include "core/traces/Breakdown.h"

namespace ts::gui {

/// What the left column can list. The first four are traces::TableKind's.
enum class ListKind { Ops, Kernels, Calls, Modules, Gpus, Steps, Memory, Counters };

/// A table of the Trace page with all that goes with it. It is made in the background, and never changes.
struct TraceListing {
    struct Request {
        ListKind kind = ListKind::Modules;
        /// One, or the baseline and the target.
        std::vector<std::pair<traces::ProfilePtr, traces::Scope>> parts;
        /// The part that the timeline shows.
        std::size_t shown = 0;
        std::optional<std::string> phase;
        traces::Limits limits;
    };

    /// Studies of `earlier` are used again if they fit.
    TraceListing(Request wanted, const TraceListing* earlier, const Control& control);

    /// Null unless the rows form a tree.
    const traces::Layers* tree() const;
    /// Whether a slice of the trace on show counts in a row. It may take a while to make.
    std::function<bool(traces::SliceId)> membersOf(std::size_t row, const Control& control) const;
    /// The one slice that a row stands for, or `none`.
    traces::SliceId sliceOf(std::size_t row) const;

    Request request;
    traces::Breakdown breakdown;
    Table table;
    Shares shares;
};

using TraceListingPtr = std::shared_ptr<const TraceListing>;

} // namespace ts::gui
