#include "app/gui/plots/RowPlot.h"

#include <QHelpEvent>
#include <QToolTip>

namespace ts::gui {

RowPlot::RowPlot(Qt::Orientation rowsRun, double fewestRows, QWidget* parent)
    : Plot(parent), m_isAcross(rowsRun == Qt::Horizontal), m_fewestRows(fewestRows) {
    rowAxis().scale = Axis::Scale::Cells;
    rowAxis().inverted = !m_isAcross;
}

void RowPlot::setRows(std::size_t count, std::function<QString(std::size_t)> nameOf) {
    m_nameOf = std::move(nameOf);
    if (std::exchange(m_count, count) != count)
        fit();
    update();
}

void RowPlot::setSelected(std::optional<std::size_t> row) {
    m_selected = row;
    if (const double middle = static_cast<double>(row.value_or(0)) + 0.5; row && !view().contains(middle))
        panTo({middle - view().length() / 2, middle + view().length() / 2});
    update();
}

void RowPlot::fit() {
    panTo(allRows());
}

void RowPlot::panTo(const Interval& rows) {
    if (const Interval kept = keptInside(rows, allRows()); std::exchange(rowAxis().range, kept) != kept)
        emit panned(kept);
    update();
}

void RowPlot::zoomAbout(QPointF point, double factor) {
    panTo(zoomed(view(), along(point), factor, allRows(), m_fewestRows));
}

std::size_t RowPlot::rowsPerBar() const {
    return static_cast<std::size_t>(std::ceil(view().length() / pixelsAlong() * leastBarPixels()));
}

std::optional<std::size_t> RowPlot::rowAt(QPointF pixel) const {
    const double place = along(toData(pixel));
    if (!note().isEmpty() || !view().contains(place) || place >= static_cast<double>(m_count))
        return std::nullopt;
    const std::size_t first = static_cast<std::size_t>(place) / rowsPerBar() * rowsPerBar();
    return foremostOf(first, std::min(first + rowsPerBar(), m_count));
}

void RowPlot::clickAt(QPointF pixel) {
    if (const std::optional<std::size_t> row = rowAt(pixel))
        emit rowClicked(*row);
}

bool RowPlot::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return Plot::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), plainToolTip(toolTipAt(help->pos())), this);
    return true;
}

void RowPlot::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton)
        m_press = {along(event->position()), view()};
    m_panned = false;
}

void RowPlot::mouseMoveEvent(QMouseEvent* event) {
    if (!m_press || (!m_panned && std::abs(along(event->position()) - m_press->first) < 4))
        return;
    m_panned = true;
    const auto& [start, before] = *m_press;
    const double shift = (start - along(event->position())) / pixelsAlong() * before.length();
    panTo({before.low + shift, before.high + shift});
}

void RowPlot::mouseReleaseEvent(QMouseEvent* event) {
    if (std::exchange(m_press, {}) && !m_panned)
        clickAt(event->position());
}

} // namespace ts::gui
