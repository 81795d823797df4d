#pragma once

#include "app/gui/views/Scene.h"

namespace ts::gui {

/// Two plots, one above the other, over the same indices.
Board* makeSeriesBoard();

/// The row or the column through the crosshair.
Reading readLines(const Scene& scene);
/// The tensor's error and max |x| over the steps, or those of its part over the layers.
Reading readSteps(const Scene& scene);
bool goesOverLayers(const Scene& scene);

} // namespace ts::gui
