#pragma once

#include "core/base/Control.h"
#include "core/traces/Events.h"

namespace ts::traces {

/// Joins the halves of slices, gives each its kind, sorts, nests and links them, and gathers steps and curves.
TracePtr assemble(Events events, const std::string& path, std::vector<Problem>& warnings, const Control& control);

/// Makes one slice of each B and its E, and of each b and its e.
void joinHalves(Events& events, const std::string& path, std::vector<Problem>& warnings);

/// Gives each slice of the events its kind, and each track its device. The trace has its names and tracks.
void classify(Trace& trace, Events& events);

/// Fills in the tracks' groups and the parents.
void nest(Trace& trace, const std::vector<Events::Ids>& keys, const Control& control);

/// Fills in the work of a nested trace.
void link(Trace& trace, const std::vector<Events::Ids>& ids, std::vector<Events::Flow> flows, const Control& control);

} // namespace ts::traces
