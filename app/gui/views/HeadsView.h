#pragma once

#include "app/gui/views/Scene.h"

namespace ts::gui {

/// A small map for each index of an axis, or for each group of rows or columns.
Board* makeHeadsBoard();
Reading readHeads(const Scene& scene);

/// How the scene's tensor is cut: as the user chose, or by its heads, or as seems likely. It must have cells.
Heads headsIn(const Scene& scene);

} // namespace ts::gui
