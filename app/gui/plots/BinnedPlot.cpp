#include "app/gui/plots/BinnedPlot.h"

#include <QMouseEvent>
#include <QPainter>

namespace ts::gui {

void BinnedPlot::showBrush(std::optional<Interval> across, std::optional<Interval> up) {
    m_brushAcross = across;
    m_brushUp = up;
    update();
}

void BinnedPlot::setRange(const Interval& range) {
    x().range = range;
    update();
}

void BinnedPlot::paintBrush(QPainter& painter, const Ink& ink) const {
    if (!m_brushAcross)
        return;
    const Interval up = m_brushUp.value_or(yAxis().range);
    const QRectF box(toPixel(m_brushAcross->low, up.high), toPixel(m_brushAcross->high, up.low));
    painter.setPen(ink.accent);
    painter.setBrush(QColor(ink.accent.red(), ink.accent.green(), ink.accent.blue(), 45));
    painter.drawRect(box);
}

void BinnedPlot::zoomAbout(QPointF point, double factor) {
    const double finest = std::max(std::abs(point.x()) * 1e-12, 1e-300);
    emit rangeRequested(zoomed(xAxis().range, point.x(), factor, {-1e308, 1e308}, finest));
}

void BinnedPlot::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && note().isEmpty() && area().adjusted(-8, -8, 8, 8).contains(event->pos())) {
        m_dragStart = event->position();
        m_dragged = false;
    }
}

void BinnedPlot::mouseMoveEvent(QMouseEvent* event) {
    if (!m_dragStart || (!m_dragged && (event->position() - *m_dragStart).manhattanLength() < 3))
        return;
    m_dragged = true;
    const QPointF from = toData(*m_dragStart);
    const QPointF to = toData(event->position());
    const auto between = [](double a, double b) { return Interval{std::min(a, b), std::max(a, b)}; };
    emit brushed(between(from.x(), to.x()), between(from.y(), to.y()));
}

void BinnedPlot::mouseReleaseEvent(QMouseEvent*) {
    if (m_dragStart && !m_dragged)
        emit brushCleared();
    m_dragStart.reset();
}

} // namespace ts::gui
