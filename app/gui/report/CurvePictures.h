#pragma once

#include "app/gui/curveplots/Drawing.h"
#include "app/gui/plots/Picture.h"
#include "core/investigation/Results.h"

namespace ts::gui {

/// All of a figure's plots, in their rows.
Picture figurePicture(const DrawingPtr& drawing);

/// The figures of a report's runs. The results must outlive it.
class CurveFigures {
public:
    CurveFigures(const Results& results, logs::LogRequest request);

    DrawingPtr drawingOf(const logs::Figure& figure, std::optional<XAxis> axis, const Control& control) const;
    /// The figure that a view of the Curves page has.
    DrawingPtr inView(const Json& view, const Control& control) const;
    /// Its plots with the view's scales, zoom and cursor, a few to each picture so that they fit on pages.
    std::vector<Picture> pictures(const DrawingPtr& drawing, const Json& view) const;

private:
    const Results& m_results;
    logs::LogRequest m_request;
};

bool isLogIn(const Json& view, const Drawing::Pane& pane);
/// A row for each x that any curve of a plot has, and a column for each curve. It keeps the drawing alive.
Table paneTable(const DrawingPtr& drawing, const Drawing::Pane& pane);

} // namespace ts::gui
