#pragma once

// How a run is drawn, by its place in the palette, which starts with the baseline's and the target's.
#include "app/gui/plots/Marks.h"

namespace ts::gui {

QColor curveColour(std::size_t place, const Ink& ink);
/// For a sweep. Of the first 13 places, no two have the same dashes and a like shade of grey.
Dashes curveDashes(std::size_t place);
/// In a plot of a sweep, each further series of a run is paler.
QColor shadeOf(const QColor& colour, std::size_t variant, const Ink& ink);

} // namespace ts::gui
