#include "app/gui/plots/ErrorStrip.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <span>

namespace ts::gui {

ErrorStrip::ErrorStrip(QWidget* parent) : RowPlot(Qt::Horizontal, 8, parent) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setMouseTracking(true);
    setTickDigits(6);
    y().scale = Axis::Scale::Log;
    scaleValues();
}

void ErrorStrip::setBars(std::vector<StripBar> bars, std::function<QString(std::size_t)> nameOf) {
    m_bars = std::move(bars);
    setRows(m_bars.size(), std::move(nameOf));
    scaleValues();
}

void ErrorStrip::setTolerance(std::optional<double> tolerance) {
    m_tolerance = tolerance;
    scaleValues();
}

void ErrorStrip::scaleValues() {
    Interval values;
    const auto include = [&](double value) {
        if (value > 0 && std::isfinite(value))
            values.include({value, value});
    };
    for (const StripBar& bar : m_bars) {
        include(bar.value);
        include(bar.reference);
    }
    include(m_tolerance.value_or(0));
    if (values.low > values.high)
        values = {1e-6, 1};
    // The top is kept for the marks and the label.
    const double low = std::max(std::floor(std::log10(values.low) - 0.3), -300.0);
    const double high = std::max(std::log10(values.high), low + 1.5);
    y().range = {std::pow(10, low), std::pow(10, std::min(high + (high - low) * 0.2, 308.0))};
    update();
}

std::size_t ErrorStrip::foremostOf(std::size_t first, std::size_t end) const {
    const auto badness = [](const StripBar& bar) {
        return std::tuple(!bar.faded, bar.pen == &Ink::bad, bar.nonFinite, bar.failed,
                          std::isnan(bar.value) ? -1 : bar.value);
    };
    const auto rows = std::span(m_bars).subspan(first, end - first);
    return first + (std::ranges::max_element(rows, {}, badness) - rows.begin());
}

QString ErrorStrip::toleranceText() const {
    return tr("tolerance %1").arg(textOf(*m_tolerance));
}

QString ErrorStrip::textOf(double value) const {
    return yAxis().isPercent ? shown(percentText(value)) : shortNumber(value, 3);
}

QRect ErrorStrip::toleranceLabel() const {
    if (!m_tolerance)
        return {};
    const QSize size = QFontMetrics(smallFont()).size(0, toleranceText()) + QSize(4, 0);
    const int line = static_cast<int>(toPixel(0, std::max(*m_tolerance, yAxis().range.low)).y());
    // It keeps clear of the first failure.
    const bool goesRight =
        2 * (std::ranges::find(m_bars, true, &StripBar::failed) - m_bars.begin()) < std::ssize(m_bars);
    return {QPoint(goesRight ? area().right() - size.width() - 1 : area().left() + 2,
                   std::max(line - size.height() - 1, area().top())),
            size};
}

void ErrorStrip::paintData(QPainter& painter, const Ink& ink) {
    const QRectF box = area();
    const std::size_t step = rowsPerBar();
    const auto slotOf = [&](std::size_t row, std::size_t count) {
        const double left = toPixel(static_cast<double>(row), 1).x();
        return QRectF(left, box.top(), std::max(toPixel(static_cast<double>(row + count), 1).x() - left, 1.0),
                      box.height());
    };
    if (selected())
        painter.fillRect(slotOf(*selected(), 1).adjusted(-1, 0, 1, 0),
                         blend(palette().color(QPalette::Highlight), ink.paper, 0.6));
    double lastMark = -infinity;
    for (auto first = static_cast<std::size_t>(xAxis().range.low) / step * step;
         first < m_bars.size() && static_cast<double>(first) < xAxis().range.high; first += step) {
        const StripBar& bar = m_bars[foremostOf(first, std::min(first + step, m_bars.size()))];
        QRectF column = slotOf(first, step);
        const double gap = column.width() >= 4 ? 1 : 0;
        const double top = bar.value > 0 ? toPixel(0, bar.value).y() : box.bottom();
        const bool measured = !std::isnan(bar.value);
        if (measured || bar.failed) // a failure that has no figure is a full bar
            painter.fillRect(QRectF(QPointF(column.left(), measured ? std::min(top, box.bottom() - 2) : box.top()),
                                    column.bottomRight() - QPointF(gap, 0)),
                             blend(bar.pen ? ink.*bar.pen : blend(ink.faint, ink.paper, 0.4), ink.paper,
                                   bar.faded  ? 0.8
                                   : measured ? 0
                                              : 0.5));
        if (!std::isnan(bar.reference))
            painter.fillRect(QRectF(column.left(),
                                    (bar.reference > 0 ? toPixel(0, bar.reference).y() : box.bottom() - 1) - 1,
                                    column.width(), 2),
                             ink.baseline);
        if (bar.nonFinite && column.center().x() > lastMark + 8) {
            lastMark = column.center().x();
            painter.setOpacity(bar.faded ? 0.25 : 1);
            drawMark(painter, Mark::Nan, {lastMark, box.top() + 6}, 7, {});
            painter.setOpacity(1);
        }
    }
    if (m_tolerance) {
        const double line = toPixel(0, std::max(*m_tolerance, yAxis().range.low)).y();
        painter.setPen(QPen(ink.text, 1, Qt::DashLine));
        painter.drawLine(QLineF(box.left(), line, box.right(), line));
        QFont link = painter.font();
        link.setUnderline(true);
        painter.setFont(link);
        painter.fillRect(toleranceLabel(), ink.paper);
        painter.drawText(toleranceLabel(), Qt::AlignCenter, toleranceText());
    }
    if (const auto first = std::ranges::find(m_bars, true, &StripBar::failed); first != m_bars.end()) {
        const QPointF foot(slotOf(first - m_bars.begin(), 1).center().x(), box.bottom());
        const double top = box.top() + 2;
        const double reach = foot.x() > box.center().x() ? -11 : 11;
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(ink.bad, 1.5));
        painter.drawLine(foot, QPointF(foot.x(), top));
        painter.setPen(QPen(ink.text, 1));
        painter.setBrush(ink.bad);
        painter.drawPolygon(QPolygonF({{foot.x(), top}, {foot.x() + reach, top + 4}, {foot.x(), top + 8}}));
    }
}

QString ErrorStrip::toolTipAt(QPoint pixel) const {
    if (toleranceLabel().contains(pixel))
        return tr("Click to change the tolerance");
    const std::optional<std::size_t> row = rowAt(pixel);
    if (!row)
        return {};
    return rowName(*row) + (std::isnan(m_bars[*row].value) ? "" : ": " + textOf(m_bars[*row].value));
}

void ErrorStrip::clickAt(QPointF pixel) {
    if (toleranceLabel().contains(pixel.toPoint()))
        emit toleranceClicked();
    else
        RowPlot::clickAt(pixel);
}

void ErrorStrip::mouseMoveEvent(QMouseEvent* event) {
    setCursor(toleranceLabel().contains(event->pos()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    RowPlot::mouseMoveEvent(event);
}

QString ErrorStrip::dataText() const {
    QString text = "row\tvalue\n";
    for (std::size_t row = 0; row < m_bars.size(); ++row)
        text +=
            QString::number(row) + '\t' + (std::isnan(m_bars[row].value) ? "" : exactNumber(m_bars[row].value)) + '\n';
    return text;
}

} // namespace ts::gui
