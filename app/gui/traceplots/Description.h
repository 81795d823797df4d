#pragma once

#include "core/traces/Trace.h"

#include <QString>

namespace ts::gui {

/// A GPU slice's own work, or all that is launched by a host slice or module or inside it.
std::vector<traces::Work> workAround(const traces::Trace& trace, traces::SliceId id);

/// Plain text on a slice: its times, arguments, op stack, modules and GPU work.
QString describeSlice(const traces::Trace& trace, traces::SliceId id);

QString timeText(double nanoseconds);

} // namespace ts::gui
