#pragma once

#include "app/gui/views/Scene.h"

namespace ts::gui {

/// A matrix of the layers by their parts, and one of the layers by tokens for the selected part.
Board* makeOverviewBoard();
Reading readOverview(const Scene& scene);

} // namespace ts::gui
