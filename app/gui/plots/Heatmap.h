#pragma once

#include "app/gui/plots/MapRaster.h"
#include "app/gui/plots/Plot.h"

namespace ts::gui {

/// One channel of a plane of cells, as colours; or, for a vector, as a line. Maps that share a Viewport are linked.
class Heatmap : public Plot {
    Q_OBJECT

public:
    explicit Heatmap(Viewport& viewport, QWidget* parent = nullptr);

    /// Content without an overview draws nothing.
    void setContent(const MapContent& content);
    const MapContent& content() const { return m_content; }
    /// Draws the single row as a line, with the colour scale's range up the side.
    void setLinePen(std::optional<Pen> pen);
    /// Text over the middle of the data, such as "Identical".
    void setStamp(const QString& stamp);
    const QString& stamp() const { return m_stamp; }
    /// If the linked maps' columns do not correspond, only the one with the crosshair shows its column.
    void setLinksColumns(bool links) { m_linksColumns = links; }
    /// The area in device pixels.
    QSize pixelSize() const { return (QSizeF(area().size()) * devicePixelRatio()).toSize(); }
    /// The most columns and rows that can be in view while their values are printed.
    QSizeF legibleCells() const;
    bool printsValues() const;
    QPointF centreOf(CellPosition cell) const;

    void fit() override { m_viewport.fit(); }

signals:
    /// By a double click, or Enter.
    void enlargeRequested();
    /// The crosshair's cell was clicked, with no drag, or reached by a key.
    void cellChosen();
    /// B is held down, or no longer is.
    void flickerChanged(bool held);

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    void paintOverlay(Canvas& canvas, const Ink& ink) override;
    void zoomAbout(QPointF point, double factor) override;
    bool hasGrid() const override { return m_linePen.has_value(); }

    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    void followView();
    CellPosition cellAt(QPointF pixel) const;
    QRectF rectOf(const CellRect& cells) const;
    QSizeF smallestLegibleCell() const;
    void moveCrosshair(Index rows, Index columns);

    void paintCells(QPainter& painter, const Ink& ink);
    void paintLine(QPainter& painter, const Ink& ink);
    void paintValues(QPainter& painter);
    void paintMarks(QPainter& painter);
    void paintSelection(QPainter& painter, const Ink& ink);

    struct Drag {
        QPointF start;
        Interval across;
        Interval down;
        std::optional<CellPosition> selectsFrom;
    };

    Viewport& m_viewport;
    MapContent m_content;
    std::optional<Pen> m_linePen;
    bool m_linksColumns = true;
    QString m_stamp;
    QImage m_raster;
    QRgb m_rasterPaper = 0;
    std::optional<Drag> m_drag;
    std::optional<CellRect> m_draggedRegion;
};

} // namespace ts::gui
