#pragma once

#include "core/report/Report.h"

namespace ts::gui {

/// In the format that the name tells, from any thread. Throws an Error.
void writeReport(const Report& report, const Destination& destination, const Control& control = {});

} // namespace ts::gui
