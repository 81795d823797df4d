#include "app/gui/plots/SeriesPlot.h"

namespace ts::gui {

SeriesPlot::SeriesPlot(Qt::Orientation indicesRun, QWidget* parent) : RowPlot(indicesRun, 4, parent) {
    setTickDigits(7);
}

void SeriesPlot::setSeries(std::vector<Series> series, const Style& style, Index count, Index runLength) {
    m_series = std::move(series);
    m_style = style;
    m_runLength = runLength;
    Interval range = style.reach;
    for (const Series& each : m_series)
        for (const Interval& run : each.runs)
            for (const double end : {run.low, run.high})
                if (std::isfinite(end) && (!style.isLog || end > 0))
                    range.include({end, end});
    if (!style.isLog && (style.asBars || range.low >= 0))
        range.include({0, 0});
    Axis& values = isAcross() ? y() : x();
    values = {style.isLog && range.low > range.high ? Interval{0.1, 1}
              : range == Interval{0, 0}             ? Interval{0, 1}
                                                    : drawable(range),
              values.label, style.isLog ? Axis::Scale::Log : Axis::Scale::Linear, false, style.isPercent};
    if (const Interval padded{range.low == 0 ? 0 : values.valueAt(-0.06), values.valueAt(1.08)};
        std::isfinite(padded.length()) && (padded.low > 0 || !style.isLog))
        values.range = padded;
    setRows(count, [this](std::size_t index) {
        return names(isAcross() ? Qt::Horizontal : Qt::Vertical).value(index, QString::number(index));
    });
}

std::vector<Tick> SeriesPlot::ticksAlong(Qt::Orientation axis) const {
    if (isAcross() || axis == Qt::Vertical)
        return RowPlot::ticksAlong(axis);
    // A profile down the side of a map has room for one label.
    std::vector<Tick> ticks = xAxis().ticks(3);
    std::erase_if(ticks, [this](const Tick& tick) { return xAxis().fractionOf(tick.value) > 0.8; });
    return ticks.empty() ? ticks : std::vector{ticks.back()};
}

QPointF SeriesPlot::pixelOf(double index, double value) const {
    value = std::max(value, (isAcross() ? yAxis() : xAxis()).range.low);
    return isAcross() ? toPixel(index, value) : toPixel(value, index);
}

void SeriesPlot::paintData(QPainter& painter, const Ink& ink) {
    if (selected()) {
        const Interval& values = (isAcross() ? yAxis() : xAxis()).range;
        const auto index = static_cast<double>(*selected());
        painter.fillRect(
            QRectF(pixelOf(index, values.low), pixelOf(index + 1, values.high)).normalized().adjusted(-1, -1, 1, 1),
            blend(palette().color(QPalette::Highlight), ink.paper, 0.75));
    }
    for (const Series& series : m_series) // a wide first line still shows under an equal second one
        paintSeries(painter, series, ink.*series.pen, m_series.size() == 2 && &series == m_series.data());
}

void SeriesPlot::paintSeries(QPainter& painter, const Series& series, const QColor& colour, bool isWide) const {
    const Index step = divideUp(static_cast<Index>(rowsPerBar()), m_runLength);
    const Index end = std::min(std::ssize(series.runs), static_cast<Index>(view().high) / m_runLength + step + 1);
    const Interval& values = (isAcross() ? yAxis() : xAxis()).range;
    QPointF previous;
    bool joins = false;
    QPointF lastMark(-99, -99);
    for (Index first = std::max<Index>(static_cast<Index>(view().low) / m_runLength / step - 1, 0) * step; first < end;
         first += step) {
        Interval extremes;
        for (Index run = first; run < std::min(first + step, end); ++run)
            extremes.include(series.runs[run]);
        const auto from = static_cast<double>(first * m_runLength);
        const auto length = static_cast<double>(step * m_runLength);
        if (!std::isfinite(extremes.low) || !std::isfinite(extremes.high)) {
            const QPointF at = pixelOf(from + length / 2, values.high) + (isAcross() ? QPointF(0, 6) : QPointF(-6, 0));
            if (const double value = representative(extremes, 0);
                extremes != Interval() && (at - lastMark).manhattanLength() > 8)
                drawMark(painter,
                         std::isnan(value) ? Mark::Nan
                         : value > 0       ? Mark::PositiveInf
                                           : Mark::NegativeInf,
                         lastMark = at, 7, {});
            joins = false;
        } else if (m_style.asBars) {
            QRectF bar =
                QRectF(pixelOf(from, std::min(extremes.low, 0.0)), pixelOf(from + length, std::max(extremes.high, 0.0)))
                    .normalized();
            const double gap = (isAcross() ? bar.width() : bar.height()) >= 5 ? 1 : 0;
            painter.setRenderHint(QPainter::Antialiasing, false);
            painter.fillRect(isAcross() ? bar.adjusted(0, 0, -gap, 0) : bar.adjusted(0, 0, 0, -gap), colour);
        } else {
            // Lines are drawn one by one: Qt's stroker is very slow on a long path with a wide pen.
            const QLineF span(pixelOf(from + length / 2, extremes.low), pixelOf(from + length / 2, extremes.high));
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(QPen(colour, isWide ? 2.4 : 1));
            if (std::exchange(joins, true))
                painter.drawLine(previous, span.center());
            if ((pixelOf(from + length, 0) - pixelOf(from, 0)).manhattanLength() > 6)
                painter.setPen(QPen(colour, isWide ? 7 : 4.5, Qt::SolidLine, Qt::RoundCap));
            extremes.low == extremes.high ? painter.drawPoint(span.p1()) : painter.drawLine(span);
            previous = span.center();
        }
    }
}

std::size_t SeriesPlot::foremostOf(std::size_t first, std::size_t end) const {
    const auto size = [this](std::size_t index) {
        const Interval& run = m_series.front().runs[index / m_runLength];
        return run == Interval() ? -1 : std::isnan(run.high) ? infinity : std::max(-run.low, run.high);
    };
    std::size_t best = first;
    for (std::size_t index = first; index < end; index += m_runLength)
        best = size(index) > size(best) ? index : best;
    return best;
}

QString SeriesPlot::toolTipAt(QPoint pixel) const {
    const std::optional<std::size_t> index = rowAt(pixel);
    QString text = index ? rowName(*index) : QString();
    for (const Series& series : index ? std::span(m_series) : std::span<const Series>()) {
        const Interval& run = series.runs[*index / m_runLength];
        const double value = representative(run, 0);
        text += '\n' + series.name + ": " +
                (run == Interval()   ? "–"
                 : m_style.isPercent ? shown(percentText(value))
                                     : shortNumber(value, 6));
    }
    return text;
}

QString SeriesPlot::dataText() const {
    QString text = "index";
    for (const Series& series : m_series)
        text += '\t' + series.name;
    for (std::size_t run = 0; !m_series.empty() && run < m_series.front().runs.size(); ++run) {
        text += '\n' + QString::number(run * m_runLength);
        for (const Series& series : m_series)
            text +=
                '\t' + (series.runs[run] == Interval() ? QString() : exactNumber(representative(series.runs[run], 0)));
    }
    return text + '\n';
}

} // namespace ts::gui
