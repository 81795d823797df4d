#include "app/gui/watchplots/PeakMap.h"

namespace ts::gui {
namespace {

/// An outline would hide a thin row, so that gets an arrow.
void paintSelection(QPainter& painter, const QRectF& row) {
    if (row.height() < 8) {
        const QPointF foot(row.left() + 1, row.center().y());
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(Qt::black, 1.2));
        painter.setBrush(Qt::white);
        return painter.drawPolygon(QPolygonF({foot - QPointF(0, 6), foot + QPointF(11, 0), foot + QPointF(0, 6)}));
    }
    painter.setBrush(Qt::NoBrush);
    for (const auto& [colour, outset] : {std::pair(Qt::black, 1.0), {Qt::white, 0.0}}) {
        painter.setPen(colour);
        painter.drawRect(row.adjusted(0, -outset, 0, outset).toRect());
    }
}

} // namespace

PeakMap::Shade PeakMap::shadeOf(const Stripe& stripe, int line, int lines) const {
    const auto rank = [](const Shade& shade) {
        return std::tuple(shade.peak.hasNan, shade.peak.hasInf, shade.value, shade.isRoutineOverflow);
    };
    constexpr int edge = 3; // the frame may cover two lines, so the third shows their rows too
    const std::size_t first = (line < edge ? 0 : line) * m_rows.size() / lines;
    const std::size_t end = (line >= lines - edge ? lines : line + 1) * m_rows.size() / lines;
    Shade foremost{first};
    for (std::size_t row = first; row < std::max(first + 1, end); ++row) {
        Shade shade{row};
        shade.peak = peakIn(stripe, m_rows[row], shade.isRoutineOverflow);
        shade.value = shade.peak.finite < 0 ? -1 : shade.peak.finite / m_units[row];
        if (rank(shade) > rank(foremost))
            foremost = shade;
    }
    return foremost;
}

QImage PeakMap::raster(int lines, QRgb paper) const {
    QImage image(area().width(), lines, QImage::Format_RGB32);
    image.fill(paper);
    const Colourer colourer(colours());
    for (const Stripe& stripe : stripes()) {
        const int left = std::max(static_cast<int>(stripe.left) - area().left(), 0);
        const int right = std::min(static_cast<int>(stripe.right) - area().left(), image.width());
        for (int line = 0; line < lines && left < right; ++line) {
            const Shade shade = shadeOf(stripe, line, lines);
            const QRgb colour = shade.peak.hasNan         ? ColourScale::nanColour
                                : shade.peak.hasInf       ? ColourScale::positiveInfColour
                                : shade.value >= 0        ? colourer(shade.value)
                                : shade.isRoutineOverflow ? ColourScale::leftOutColour
                                                          : paper;
            const int start = shade.peak.isBroken() ? std::clamp(right - 3, 0, left) : left; // wide enough to be seen
            std::fill_n(reinterpret_cast<QRgb*>(image.scanLine(line)) + start, right - start, colour);
        }
    }
    return image;
}

void PeakMap::paintData(QPainter& painter, const Ink& ink) {
    const QSize size(area().width(), qRound(area().height() * rasterScale(painter)));
    if (const std::tuple key(view(), size, ink.paper.rgb());
        std::exchange(m_rasterKey, key) != key || m_raster.isNull())
        m_raster =
            raster(size.height(), ink.paper.rgb()).scaled(qRound(size.width() * rasterScale(painter)), size.height());
    painter.drawImage(area(), m_raster);
}

void PeakMap::paintOverlay(Canvas& canvas, const Ink& ink) {
    QPainter& painter = canvas.painter();
    const QRectF box = area();
    const double rowHeight = box.height() / static_cast<double>(m_rows.size());
    painter.save();
    for (std::size_t row = 0; row < m_rows.size(); ++row) {
        const double top = box.top() + static_cast<double>(row) * rowHeight;
        if (record().growthOf(m_rows[row]))
            painter.fillRect(QRectF(box.right() + 2, top, 6, std::max(rowHeight, 1.5)), ink.target);
        if (m_rows[row] == m_view.tensor)
            paintSelection(painter, {box.left(), top, box.width() - 1, rowHeight});
    }
    painter.restore();
    if (const std::optional<QPointF> centre = ring())
        drawMark(painter, Mark::Ring, *centre, 15, {});
}

} // namespace ts::gui
