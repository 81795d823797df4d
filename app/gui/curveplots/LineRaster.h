#pragma once

#include "app/gui/plots/Axis.h"
#include "app/gui/plots/Line.h"
#include "app/gui/plots/Marks.h"

#include <QImage>

namespace ts::gui {

struct Stroke {
    const Line* line;
    QColor colour;
    /// A wide line still shows under one that has the same points.
    bool isWide = false;
    /// Along x. The gaps are drawn faintly, and a peak in one at full strength.
    Dashes dashes;
};

/// Draws lines as one vertical span for each column of pixels, which keeps every minimum and maximum. Qt's stroker
/// takes seconds over a noisy line with a wide pen. The premultiplied `image` becomes transparent elsewhere; `scale` is
/// its pixels to a logical one.
void drawLines(QImage& image, double scale, const Axis& x, const Axis& y, const std::vector<Stroke>& strokes);

} // namespace ts::gui
