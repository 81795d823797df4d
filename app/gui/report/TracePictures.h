#pragma once

#include "app/gui/plots/Picture.h"
#include "core/investigation/TraceSides.h"
#include "core/traces/Breakdown.h"

namespace ts::gui {

/// The timeline of each study above the bars of a table.
Picture timelinePicture(const traces::Breakdown& breakdown);
/// The bars alone. There is a side for each study.
Picture timeBarsPicture(const traces::Breakdown& breakdown, traces::TableKind table,
                        const std::vector<TraceSide>& sides);

} // namespace ts::gui
