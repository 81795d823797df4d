#pragma once

#include "app/gui/views/Scene.h"

namespace ts::gui {

/// The numbers around the crosshair: both sides and their difference in each cell.
Board* makeValuesBoard();
Reading readValues(const Scene& scene);

} // namespace ts::gui
