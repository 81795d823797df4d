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
        /// The part that is listed by a table that cannot show two.
        std::size_t shown = 0;
        std::optional<std::string> phase;
        traces::Limits limits;
    };

    /// Studies of `earlier` are used again if they fit.
    TraceListing(Request wanted, const TraceListing* earlier, const Control& control);

    /// Null unless the rows form a tree.
    const traces::Layers* tree() const;
    /// Whether a slice of `trace` counts in a row. It may take a while to make.
    std::function<bool(traces::SliceId)> membersOf(std::size_t row, const traces::TracePtr& trace,
                                                   const Control& control) const;
    /// Empty for a table that has no names.
    std::string nameOf(std::size_t row) const;
    /// The one slice of the shown part that a row stands for, or `none`.
    traces::SliceId sliceOf(std::size_t row) const;

    Request request;
    traces::Breakdown breakdown;
    Table table;
    Shares shares;
};

using TraceListingPtr = std::shared_ptr<const TraceListing>;

} // namespace ts::gui
