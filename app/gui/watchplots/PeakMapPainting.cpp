#include "app/gui/watchplots/PeakMap.h"

namespace ts::gui {

PeakMap::Shade PeakMap::shadeOf(const Stripe& stripe, int line, int lines) const {
    const auto rank = [](const Shade& shade) {
        return std::tuple(shade.peak.hasNan, shade.peak.hasInf, shade.value, shade.isRoutineOverflow);
    };
    const std::size_t first = line * m_rows.size() / lines;
    Shade foremost{first};
    for (std::size_t row = first; row < std::max(first + 1, (line + 1) * m_rows.size() / lines); ++row) {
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
            std::fill_n(reinterpret_cast<QRgb*>(image.scanLine(line)) + left, right - left, colour);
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
        if (m_rows[row] != m_view.tensor)
            continue;
        const double gap = std::max(4 - rowHeight, 0.0) / 2;
        const QRectF outline(box.left(), top - gap, box.width() - 1, rowHeight + 2 * gap);
        painter.setBrush(Qt::NoBrush);
        for (const auto& [colour, inset] : {std::pair(Qt::black, -1.0), {Qt::white, 0.0}}) {
            painter.setPen(colour);
            painter.drawRect(outline.adjusted(0, inset, 0, -inset).toRect());
        }
    }
    painter.restore();
    if (const std::optional<QPointF> centre = ring())
        drawMark(painter, Mark::Ring, *centre, 15, {});
}

} // namespace ts::gui
