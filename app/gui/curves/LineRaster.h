#pragma once

#include "app/gui/curves/Line.h"
#include "app/gui/plots/Axis.h"

#include <QImage>

namespace ts::gui {

/// Draws lines as one vertical span for each column of pixels, which keeps every minimum and maximum. Qt's stroker
/// takes seconds over a noisy line with a wide pen.
class LineRaster {
public:
    /// `scale` is the device's pixels to a logical one.
    LineRaster(QSize pixels, double scale, Axis x, Axis y);

    /// A wide line still shows under one that has the same points.
    void draw(const Line& line, const QColor& colour, bool isWide = false);
    /// Transparent where nothing was drawn.
    QImage image() const;

private:
    QPointF pixelOf(double x, double y) const;
    void addStretch(const Line& line, Line::Stretch points);
    void join(QPointF from, QPointF to);
    void cover(int column, double from, double to);
    void paint(const QColor& colour, bool isWide);

    Axis m_x;
    Axis m_y;
    double m_scale;
    /// Turned a quarter, so that a span is contiguous.
    QImage m_columns;
    std::vector<Interval> m_spans;
};

} // namespace ts::gui
