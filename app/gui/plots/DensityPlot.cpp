#include "app/gui/plots/DensityPlot.h"

#include <QPainter>

#include <algorithm>

namespace ts::gui {
namespace {

/// The darkest colours of the ramp are left out on dark paper, where a bin of one would vanish in them.
QRgb colourAt(const Colourer& colourer, double fraction, const Ink& ink) {
    return colourer.atFraction(ink.dark ? std::lerp(0.35, 1.0, fraction) : fraction);
}

} // namespace

void DensityPlot::setCounts(const Bins& bins, std::vector<Index> counts, std::vector<Index> whole) {
    m_bins = bins;
    m_counts = std::move(counts);
    m_whole = std::move(whole);
    const Index largest = m_counts.empty() ? 1 : std::ranges::max(m_counts);
    m_scale = {.range = {1, std::max(static_cast<double>(largest), 10.0)}, .log = true};
    x().scale = y().scale = bins.logarithmic ? Axis::Scale::Exponents : Axis::Scale::Linear;
    update();
}

void DensityPlot::setRange(const Interval& range) {
    y().range = range;
    BinnedPlot::setRange(range);
}

QRect DensityPlot::area() const {
    const QRect room = BinnedPlot::area().adjusted(0, 0, -lineHeight() * 5 / 2, 0); // for the colour bar
    const int side = std::max(std::min(room.width(), room.height()), 1);
    return {room.left() + (room.width() - side) / 2, room.top(), side, side};
}

void DensityPlot::paintData(QPainter& painter, const Ink& ink) {
    if (m_counts.empty())
        return;
    const Colourer colourer(m_scale);
    const double pixel = 1 / rasterScale(painter);
    std::vector<QPointF> edges(m_bins.count + 1);
    for (int edge = 0; edge <= m_bins.count; ++edge)
        edges[edge] = toPixel(m_bins.edge(edge), m_bins.edge(edge));
    const auto paintBins = [&](const std::vector<Index>& counts, const auto& colourOf) {
        for (std::size_t bin = 0; bin < counts.size(); ++bin) {
            if (counts[bin] == 0)
                continue;
            const std::size_t column = bin % m_bins.count;
            const std::size_t row = bin / m_bins.count;
            const QRectF box(QPointF(edges[column].x(), edges[row + 1].y()),
                             QPointF(edges[column + 1].x(), edges[row].y()));
            painter.fillRect(QRectF(box.topLeft(), box.size().expandedTo({pixel, pixel})), colourOf(counts[bin]));
        }
    };
    paintBins(m_whole, [&](Index) { return blend(ink.text, ink.paper, 0.72); });
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(QColor(0xE0, 0x30, 0x30), 1, Qt::DashLine));
    painter.drawLine(QRectF(area()).bottomLeft(), QRectF(area()).topRight());
    painter.setRenderHint(QPainter::Antialiasing, false);
    paintBins(m_counts, [&](Index count) {
        return QColor(colourAt(colourer, m_scale.axis().fractionOf(static_cast<double>(count)), ink));
    });
    paintBrush(painter, ink);
    painter.setPen(ink.bad);
    painter.drawText(area().adjusted(4, 2, -lineHeight() * 3 / 2, 0), Qt::AlignRight | Qt::AlignTop, "y = x");
}

void DensityPlot::paintOverlay(Canvas& canvas, const Ink& ink) {
    if (m_counts.empty())
        return;
    const Colourer colourer(m_scale);
    const Axis axis = m_scale.axis();
    QPainter& painter = canvas.painter();
    painter.setPen(ink.faint);
    const QFontMetrics small = painter.fontMetrics();
    const QRect bar(area().right() + 7, area().top() + small.height() + 4, 7,
                    std::max(area().height() - small.height() - 4, 8));
    painter.drawText(QPointF(bar.left() - 1, area().top() + small.ascent() - 2), tr("count"));
    canvas.drawColourScale(
        rect(), bar, [&](double fraction) { return colourAt(colourer, fraction, ink); },
        {spaced(axis, axis.ticks(bar.height() / (small.height() * 2)), bar.height(),
                [&](const QString&) { return small.height(); })},
        ink);
}

QString DensityPlot::dataText() const {
    QString text = "baseline from\tbaseline to\ttarget from\ttarget to\tcount\n";
    const auto edgesOf = [this](std::size_t bin) {
        return exactNumber(m_bins.edge(static_cast<int>(bin))) + '\t' +
               exactNumber(m_bins.edge(static_cast<int>(bin) + 1)) + '\t';
    };
    for (std::size_t bin = 0; bin < m_counts.size(); ++bin)
        if (m_counts[bin] > 0)
            text += edgesOf(bin % m_bins.count) + edgesOf(bin / m_bins.count) + QString::number(m_counts[bin]) + '\n';
    return text;
}

} // namespace ts::gui
