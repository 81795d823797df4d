#pragma once

#include "app/gui/plots/Picture.h"
#include "core/investigation/TraceSides.h"
#include "core/json/Json.h"
#include "core/traces/Breakdown.h"

namespace ts::gui {

/// The timeline of each study above the bars of a table.
Picture timelinePicture(const traces::Breakdown& breakdown);
/// One timeline, as a view of the Trace page has it.
Picture timelinePicture(const TraceSide& side, const Json& view, const Control& control);
/// The flame graph, with the clock, the selection and the zoom of such a view. There is a side for each study.
Picture flamePicture(const traces::Breakdown& breakdown, const std::vector<TraceSide>& sides, const Json& view,
                     const Control& control);
/// The bars alone. There is a side for each study.
Picture timeBarsPicture(const traces::Breakdown& breakdown, traces::TableKind table,
                        const std::vector<TraceSide>& sides);

} // namespace ts::gui
