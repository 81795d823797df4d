#pragma once

#include "app/gui/report/Illustrations.h"

namespace ts::gui {

/// With these illustrations, which are painted, in the format that the name tells. Any thread may do this. Throws an
/// Error.
void writeReport(Report report, const Illustrations& illustrations, const Destination& destination,
                 const Control& control = {});

/// All of them as one SVG or PDF if the name tells so, or else the only one as a PNG. Throws an Error.
void writePictures(std::vector<Picture> pictures, const Destination& destination);

} // namespace ts::gui
