// A heatmap's geometry and input. HeatmapPainting.cpp draws it.
#include "app/gui/plots/Heatmap.h"

#include <QKeyEvent>
#include <QMouseEvent>

namespace ts::gui {

Heatmap::Heatmap(Viewport& viewport, QWidget* parent) : Plot(parent), m_viewport(viewport) {
    setMouseTracking(true);
    connect(&viewport, &Viewport::viewChanged, this, &Heatmap::followView);
    for (const auto signal : {&Viewport::crosshairChanged, &Viewport::regionChanged, &Viewport::ringsChanged})
        connect(&viewport, signal, this, qOverload<>(&QWidget::update));
    followView();
}

void Heatmap::setContent(const MapContent& content) {
    if (content == m_content)
        return;
    m_content = content;
    followView();
}

void Heatmap::setLinePen(std::optional<Pen> pen) {
    if (pen == m_linePen)
        return;
    m_linePen = pen;
    followView();
}

void Heatmap::setStamp(const QString& stamp) {
    m_stamp = stamp;
    update();
}

void Heatmap::followView() {
    x() = {m_viewport.across(), x().label, Axis::Scale::Cells};
    if (m_linePen) {
        const Axis values = m_content.scale.axis();
        const Interval padded{values.valueAt(-0.06), values.valueAt(1.06)};
        y() = {std::isfinite(padded.length()) && (padded.low > 0 || !m_content.scale.log) ? padded : values.range,
               y().label,
               values.scale,
               false,
               false,
               values.knee};
    } else {
        y() = {m_viewport.down(), y().label, Axis::Scale::Cells, true};
    }
    m_raster = {};
    update();
}

QSizeF Heatmap::smallestLegibleCell() const {
    const QFontMetricsF small(smallFont());
    return {small.horizontalAdvance("-8.88e-8") + 3, small.height()};
}

QSizeF Heatmap::legibleCells() const {
    return {area().width() / smallestLegibleCell().width(), area().height() / smallestLegibleCell().height()};
}

bool Heatmap::printsValues() const {
    return m_content.overview && m_content.mostDigits > 0 && m_viewport.across().length() <= legibleCells().width() &&
           m_viewport.down().length() <= legibleCells().height();
}

QRectF Heatmap::rectOf(const CellRect& cells) const {
    const auto corner = [this](Index row, Index column) {
        return toPixel(static_cast<double>(column), static_cast<double>(row));
    };
    QRectF box(corner(cells.row, cells.column), corner(cells.row + cells.rows, cells.column + cells.columns));
    if (m_linePen) {
        box.setTop(area().top());
        box.setHeight(area().height());
    }
    return box;
}

QPointF Heatmap::centreOf(CellPosition cell) const {
    QPointF centre = rectOf({cell.row, cell.column, 1, 1}).center();
    if (m_linePen && m_content.overview && m_content.overview->plan.cells.contains(cell)) {
        const MapLayer& layer = m_content.layerAt(cell);
        const Index bucket = (cell.column - layer.plan.cells.column) / layer.plan.columnsPerBucket;
        const double value = representative(layer.grid.extremes[m_content.channel][bucket], m_content.centre);
        const QRectF inside = QRectF(area()).adjusted(0, 6, 0, -6);
        const double height = toPixel(0, m_content.scale.log ? std::abs(value) : value).y();
        centre.setY(std::isnan(value) ? inside.top() : std::max(inside.top(), std::min(height, inside.bottom())));
    }
    return centre;
}

CellPosition Heatmap::cellAt(QPointF pixel) const {
    const QPointF point = toData(pixel);
    const CellRect visible = m_viewport.visible();
    const auto within = [](double value, Index first, Index count) {
        return static_cast<Index>(
            std::clamp(value, static_cast<double>(first), static_cast<double>(first + count - 1)));
    };
    return {m_linePen ? 0 : within(point.y(), visible.row, visible.rows),
            within(point.x(), visible.column, visible.columns)};
}

void Heatmap::zoomAbout(QPointF point, double factor) {
    m_viewport.zoom(point.x(), m_linePen ? 0 : point.y(), factor,
                    static_cast<double>(area().width()) / area().height());
}

void Heatmap::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !note().isEmpty() || !area().contains(event->pos()))
        return;
    m_drag = {event->position(), m_viewport.across(), m_viewport.down()};
    if (event->modifiers() & Qt::ShiftModifier)
        m_drag->selectsFrom = cellAt(event->position());
    m_viewport.setCrosshair(cellAt(event->position()), m_content.channel);
}

void Heatmap::mouseMoveEvent(QMouseEvent* event) {
    const CellPosition cell = cellAt(event->position());
    if (m_drag && m_drag->selectsFrom) {
        const CellPosition from = *m_drag->selectsFrom;
        m_draggedRegion = {std::min(from.row, cell.row), std::min(from.column, cell.column),
                           std::abs(from.row - cell.row) + 1, std::abs(from.column - cell.column) + 1};
        update();
    } else if (m_drag) {
        const QPointF moved = event->position() - m_drag->start;
        const auto shifted = [](const Interval& view, double share) {
            return Interval{view.low - share * view.length(), view.high - share * view.length()};
        };
        setCursor(Qt::ClosedHandCursor);
        m_viewport.setView(shifted(m_drag->across, moved.x() / area().width()),
                           shifted(m_drag->down, moved.y() / area().height()));
    } else if (note().isEmpty() && area().contains(event->pos())) {
        m_viewport.setCrosshair(cell, m_content.channel);
    }
}

void Heatmap::wheelEvent(QWheelEvent* event) {
    Plot::wheelEvent(event);
    if (note().isEmpty() && area().contains(event->position().toPoint()))
        m_viewport.setCrosshair(cellAt(event->position()), m_content.channel);
}

void Heatmap::mouseReleaseEvent(QMouseEvent* event) {
    const bool isClick = m_drag && !m_drag->selectsFrom && (event->position() - m_drag->start).manhattanLength() < 4;
    if (m_drag && m_drag->selectsFrom)
        m_viewport.setRegion(std::exchange(m_draggedRegion, {}));
    m_drag.reset();
    unsetCursor();
    update();
    if (isClick)
        emit cellChosen();
}

void Heatmap::mouseDoubleClickEvent(QMouseEvent*) {
    if (note().isEmpty())
        emit enlargeRequested();
}

void Heatmap::moveCrosshair(Index rows, Index columns) {
    const CellRect whole = m_viewport.whole();
    const CellPosition from = m_viewport.crosshair().value_or(cellAt(QRectF(area()).center()));
    const LayerPlan plan = m_content.layerAt(from).plan; // a step is one pooled pixel
    const CellPosition to{std::clamp<Index>(from.row + rows * plan.rowsPerBucket, 0, whole.rows - 1),
                          std::clamp<Index>(from.column + columns * plan.columnsPerBucket, 0, whole.columns - 1)};
    const auto showing = [](const Interval& view, Index index) {
        const auto cell = static_cast<double>(index);
        const double shift = std::min(cell - view.low, 0.0) + std::max(cell + 1 - view.high, 0.0);
        return Interval{view.low + shift, view.high + shift};
    };
    m_viewport.setView(showing(m_viewport.across(), to.column), showing(m_viewport.down(), to.row));
    m_viewport.setCrosshair(to, m_content.channel);
    emit cellChosen();
}

void Heatmap::keyPressEvent(QKeyEvent* event) {
    if (!m_content.overview || (event->modifiers() & ~Qt::KeypadModifier))
        return Plot::keyPressEvent(event);
    switch (event->key()) {
    case Qt::Key_Left: return moveCrosshair(0, -1);
    case Qt::Key_Right: return moveCrosshair(0, 1);
    case Qt::Key_Up: return moveCrosshair(-1, 0);
    case Qt::Key_Down: return moveCrosshair(1, 0);
    case Qt::Key_Return:
    case Qt::Key_Enter: return emit enlargeRequested();
    case Qt::Key_B: return emit flickerChanged(true);
    default: return Plot::keyPressEvent(event);
    }
}

void Heatmap::keyReleaseEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_B && !event->isAutoRepeat())
        emit flickerChanged(false);
}

void Heatmap::focusOutEvent(QFocusEvent* event) {
    if (event->reason() != Qt::PopupFocusReason && event->reason() != Qt::MenuBarFocusReason)
        emit flickerChanged(false);
    Plot::focusOutEvent(event);
}

} // namespace ts::gui
