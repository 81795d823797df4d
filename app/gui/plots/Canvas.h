#pragma once

#include "app/gui/plots/Axis.h"
#include "app/gui/plots/Marks.h"

#include <QWidget>

class QCPPainter;

namespace ts::gui {

/// One axis as it is drawn. A tick's value is its fraction of the way along, from the left or from the bottom.
struct Ruler {
    std::vector<Tick> ticks;
    QString label;
};

/// What surrounds the data of a plot.
struct Frame {
    QRect bounds;
    QRect area;
    Ruler across;
    Ruler up;
    /// The width that is kept for the tick labels of `up`, so that the labels of linked plots line up.
    int tickRoom = 0;
    bool hasGrid = true;
    QPen border;
    /// The plottable. It is clipped to the area, over the grid and under the axes.
    std::function<void(QPainter&)> paintData;
};

/// A paint device with QCustomPlot's means to draw on it: frames, axes, grids, legends and colour scales. They take the
/// painter's font. Use it on the GUI thread.
class Canvas {
public:
    explicit Canvas(QPaintDevice& device);
    ~Canvas();

    QPainter& painter();

    void drawFrame(const Frame& frame, const Ink& ink);
    /// With several rows, the entries fill the box column by column, and the columns are equal.
    void drawLegend(const std::vector<LegendEntry>& entries, const QRect& box, int rows, const Ink& ink);
    /// The ticks go below a wide bar, and to the right of a tall one.
    void drawColourScale(const QRect& bounds, const QRect& bar, const std::function<QRgb(double fraction)>& colourAt,
                         const Ruler& ruler, const Ink& ink);

private:
    std::unique_ptr<QCPPainter> m_painter;
};

/// How many pixels a raster needs for each logical one. A vector format gets enough to be printed.
double rasterScale(const QPainter& painter);

/// A widget that can paint itself on any Canvas, whether or not it is shown.
class Drawable : public QWidget {
    Q_OBJECT

public:
    using QWidget::QWidget;

    /// At the painter's origin.
    virtual void paint(Canvas& canvas) = 0;

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace ts::gui
