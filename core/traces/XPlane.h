#pragma once

#include "core/traces/EventBuilder.h"

#include <set>

namespace ts::traces {

/// The name of the XPlane that starts with these bytes; empty if they show none.
std::string_view planeName(std::string_view start);

/// Adds the events of the XPlane that stands at `offset` in its file. Its pid is added to those that are taken.
void readPlane(std::string_view plane, std::uint64_t offset, std::set<std::string>& pids, EventBuilder& builder,
               const Control& control);

} // namespace ts::traces
