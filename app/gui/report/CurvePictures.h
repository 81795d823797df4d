#pragma once

#include "app/gui/curveplots/Drawing.h"
#include "app/gui/plots/Picture.h"

namespace ts::gui {

/// All of a figure's plots, in their rows.
Picture figurePicture(const DrawingPtr& drawing);
/// One of them alone.
Picture panePicture(const DrawingPtr& drawing, std::size_t pane, bool isLog);
/// A row for each x that any curve of a plot has, and a column for each curve. It keeps the drawing alive.
Table paneTable(const DrawingPtr& drawing, const Drawing::Pane& pane);

} // namespace ts::gui
