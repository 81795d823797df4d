#pragma once

#include "core/base/Control.h"
#include "core/traces/Events.h"

namespace ts::traces {

/// Joins B and E events, gives each slice its kind, sorts, nests and links them, and gathers steps and curves.
TracePtr assemble(Events events, const std::string& path, std::vector<Problem>& warnings, const Control& control);

/// Fills in the tracks' groups and the parents.
void nest(Trace& trace, const Control& control);

/// Fills in the work of a nested trace.
void link(Trace& trace, const std::vector<Events::Ids>& ids, std::vector<Events::Flow> flows, const Control& control);

} // namespace ts::traces
