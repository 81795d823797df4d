#include "app/gui/plots/HistogramPlot.h"

#include <QPainter>

namespace ts::gui {

void HistogramPlot::setSeries(const Bins& bins, std::vector<HistogramSeries> series) {
    m_bins = bins;
    m_series = std::move(series);
    x().scale = bins.logarithmic ? Axis::Scale::Exponents : Axis::Scale::Linear;
    scaleCounts();
}

void HistogramPlot::setLogCounts(bool log) {
    m_logCounts = log;
    scaleCounts();
}

void HistogramPlot::scaleCounts() {
    Index tallest = 1;
    for (const HistogramSeries& series : m_series)
        for (const std::vector<Index>* counts : {&series.counts, &series.whole})
            for (const Index count : *counts)
                tallest = std::max(tallest, count);
    const auto top = static_cast<double>(tallest);
    if (m_logCounts)
        y() = {{0.5, std::max(std::pow(top, 1.08) * 1.3, 12.0)}, tr("count (log)"), Axis::Scale::Log};
    else
        y() = {{0, top * 1.08}, tr("count")};
    setTickDigits(m_logCounts ? 4 : std::clamp(static_cast<int>(QString::number(tallest).size()), 4, 7));
}

QPolygonF HistogramPlot::outlineOf(const std::vector<Index>& counts) const {
    const double floor = QRectF(area()).bottom() + 2;
    QPolygonF outline{{toPixel(m_bins.range.low, 1).x(), floor}};
    for (int bin = 0; bin < std::ssize(counts); ++bin) {
        const double height =
            counts[bin] > 0 ? std::min(toPixel(0, static_cast<double>(counts[bin])).y(), floor - 3) : floor;
        outline << QPointF(outline.last().x(), height) << QPointF(toPixel(m_bins.edge(bin + 1), 1).x(), height);
    }
    return outline << QPointF(outline.last().x(), floor);
}

void HistogramPlot::paintData(QPainter& painter, const Ink& ink) {
    paintBrush(painter, ink);
    // Lines are drawn one by one: Qt's stroker is very slow on a long path with a pen wider than a device pixel.
    const auto stroke = [&](const QPolygonF& outline, const QColor& colour) {
        for (qsizetype i = 1; i < outline.size(); ++i)
            painter.fillRect(QRectF(outline[i - 1], outline[i]).normalized().adjusted(-0.5, -0.5, 0.5, 0.5), colour);
    };
    for (const HistogramSeries& series : m_series)
        if (!series.whole.empty())
            stroke(outlineOf(series.whole), blend(ink.*series.pen, ink.paper, 0.68));
    for (const HistogramSeries& series : m_series) {
        const QPolygonF outline = outlineOf(series.counts);
        if (&series == m_series.data()) {
            QColor wash = ink.*series.pen;
            wash.setAlpha(60);
            painter.setPen(Qt::NoPen);
            painter.setBrush(wash);
            painter.drawPolygon(outline);
        }
        stroke(outline, ink.*series.pen);
    }
}

QString HistogramPlot::dataText() const {
    QString text = "from\tto";
    for (const HistogramSeries& series : m_series)
        text += '\t' + series.name;
    for (int bin = 0; bin < m_bins.count; ++bin) {
        text += '\n' + exactNumber(m_bins.edge(bin)) + '\t' + exactNumber(m_bins.edge(bin + 1));
        for (const HistogramSeries& series : m_series)
            text += '\t' + QString::number(series.counts[bin]);
    }
    return text + '\n';
}

} // namespace ts::gui
