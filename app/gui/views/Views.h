#pragma once

#include "app/gui/views/Scene.h"

namespace ts::gui {

// Every view but the maps, which have a MapBoard and are read as one pans them.

Board* makeBoard(View view);
/// It takes little time, and copies what it needs of the scene's rows.
Reading readingOf(View view, const Scene& scene);

} // namespace ts::gui
