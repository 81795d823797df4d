#include "app/gui/curveplots/CurvePlot.h"

#include "app/gui/curveplots/LineRaster.h"
#include "app/gui/curveplots/RunLook.h"

#include <QPainter>

namespace ts::gui {
namespace {

using Style = logs::Curve::Style;

/// More points than this in view are drawn as a plain line, whatever their style.
constexpr std::size_t mostStyledPoints = 400;

bool isStyled(const Drawing::Trace& trace, const Interval& view) {
    std::size_t count = 0;
    for (const Line::Stretch& points : trace.line.within(view, true))
        count += points.end - points.first;
    return trace.curve.style != Style::Line && trace.curve.style != Style::Banded && count <= mostStyledPoints;
}

/// Of the runs behind one that is lifted.
constexpr double fadedOpacity = 0.28;

QColor withOpacity(QColor colour, double opacity) {
    colour.setAlphaF(static_cast<float>(opacity));
    return colour;
}

} // namespace

QColor CurvePlot::colourOf(const Drawing::Trace& trace, const Ink& ink) const {
    return shadeOf(curveColour(trace.colour, ink), m_drawing->isSweep ? trace.curve.variant : 0, ink);
}

QPointF CurvePlot::pixelOf(double x, double y) const {
    return toPixel(x, isLog() && y <= 0 ? yAxis().range.low : y);
}

void CurvePlot::paintData(QPainter& painter, const Ink& ink) {
    if (!m_drawing)
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Drawing::Trace& trace : pane().traces) {
        QPolygonF outline;
        for (const logs::BandBin& bin : trace.curve.band) {
            outline.append(pixelOf(bin.x, bin.max));
            outline.prepend(pixelOf(bin.x, bin.min));
        }
        painter.setPen(Qt::NoPen);
        painter.setBrush(withOpacity(curveColour(trace.colour, ink), 0.2 * trace.curve.opacity));
        painter.drawPolygon(outline);
    }
    // Rules go beneath the lines, or they would hide the very spikes that they mark.
    const std::optional<double>& cursor = m_view.on(pane().axis).cursor;
    const bool hasCursor = cursor && xAxis().range.contains(*cursor) && pane().panel.xLabel.empty();
    const double at = std::floor(toPixel(cursor.value_or(0), 1).x());
    if (hasCursor)
        painter.fillRect(QRectF(at, area().top(), 1, area().height()), ink.faint);
    for (const Drawing::Trace& trace : pane().traces)
        paintRules(painter, trace, ink);
    painter.setOpacity(m_lifted ? fadedOpacity : 1);
    paintLines(painter, ink, {});
    painter.setOpacity(1);
    if (m_lifted)
        paintLines(painter, ink, m_lifted);
    for (const Drawing::Trace& trace : pane().traces) {
        painter.setOpacity(m_lifted && m_lifted != trace.curve.run ? fadedOpacity : 1);
        if (isStyled(trace, xAxis().range))
            paintPoints(painter, trace, curveColour(trace.colour, ink));
        paintMarks(painter, trace, ink);
    }
    painter.setOpacity(1);
    if (m_drawing->isSweep)
        paintPeaks(painter, ink);
    for (const Index step : showsDumps() ? m_view.dumpedSteps() : std::vector<Index>())
        painter.fillRect(QRectF(std::floor(toPixel(static_cast<double>(step), 1).x()) - 2, area().bottom() - 8, 5, 9),
                         ink.accent);
    if (hasCursor) {
        const QString text = shortNumber(*cursor, 8);
        QRectF box(QPointF(), painter.fontMetrics().size(0, text) + QSize(6, 0));
        box.moveBottomLeft({at + box.width() < area().right() ? at + 1 : at - box.width(), QRectF(area()).bottom()});
        painter.fillRect(box, ink.faint);
        painter.setPen(ink.paper);
        painter.drawText(box, Qt::AlignCenter, text);
    }
}

void CurvePlot::paintLines(QPainter& painter, const Ink& ink, std::optional<std::size_t> onlyRun) {
    Raster& raster = onlyRun ? m_liftedLines : m_allLines;
    const double scale = rasterScale(painter);
    if (const QSize pixels = (QSizeF(area().size()) * scale).toSize(); raster.image.size() != pixels)
        raster = {QImage(pixels, QImage::Format_ARGB32_Premultiplied)};
    if (std::exchange(raster.isOld, false)) {
        const bool isSweep = m_drawing->isSweep;
        std::vector<Stroke> strokes;
        std::vector<Stroke> unsmoothed;
        for (const Drawing::Trace& trace : pane().traces) {
            if (onlyRun && onlyRun != trace.curve.run)
                continue;
            const Line& leading = trace.leadingLine(pools());
            if (&leading != &trace.line)
                unsmoothed.push_back(
                    {&trace.line, blend(colourOf(trace, ink), ink.paper, isSweep && !onlyRun ? 0.86 : 0.74)});
            const bool isFirstOfTwo = !isSweep && pane().traces.size() == 2 && &trace == pane().traces.data() &&
                                      trace.curve.style == Style::Line;
            if (trace.curve.style != Style::DottedCrosses || trace.smoothed || !isStyled(trace, xAxis().range))
                strokes.push_back({&leading, withOpacity(colourOf(trace, ink), trace.curve.opacity),
                                   isFirstOfTwo || onlyRun,
                                   isSweep && !onlyRun ? curveDashes(trace.colour) : Dashes()});
        }
        strokes.insert(strokes.begin(), unsmoothed.begin(), unsmoothed.end());
        drawLines(raster.image, scale, xAxis(), yAxis(), strokes);
    }
    painter.setBrush(ink.paper); // Qt's PDF gives an image the alpha of the brush
    painter.drawImage(QRectF(area()), raster.image);
}

void CurvePlot::paintStem(QPainter& painter, const Drawing::Trace& trace, QPointF peak, const Ink& ink) const {
    const Line& leading = trace.leadingLine(pools());
    const std::optional<std::size_t> point = leading.nearest(peak.x());
    if (!m_drawing->isSweep || &leading == &trace.line || !point || !std::isfinite(leading.y()[*point]))
        return;
    const QPointF top = pixelOf(peak.x(), peak.y());
    painter.fillRect(QRectF(std::floor(top.x()), top.y(), 1, pixelOf(peak.x(), leading.y()[*point]).y() - top.y()),
                     colourOf(trace, ink));
}

void CurvePlot::paintPeaks(QPainter& painter, const Ink& ink) const {
    QRegion taken;
    for (const Drawing::Trace& trace : pane().traces) {
        const logs::Series& series = *trace.curve.series;
        if (!series.greatest || (m_lifted && m_lifted != trace.curve.run) ||
            series.values[*series.greatest] <= yAxis().range.high)
            continue;
        const double place = placeOf(series, *series.greatest, pane().axis);
        if (!xAxis().range.contains(place))
            continue;
        paintStem(painter, trace, {place, yAxis().range.high}, ink);
        const QString text = tr("↑ peak %1").arg(shortNumber(series.values[*series.greatest], 3));
        QRect box(QPoint(qRound(toPixel(place, 1).x()) + 7, area().top() + 3), painter.fontMetrics().size(0, text));
        if (box.right() > area().right())
            box.translate(-box.width() - 14, 0);
        for (const Drawing::Trace& other : pane().traces) // below the mark of a NaN
            for (const Drawing::Mark& mark : other.marks)
                if (mark.kind == logs::Event::Kind::NonFinite)
                    taken += QRect(qRound(toPixel(mark.x, 1).x()) - 6, area().top(), 12, 19);
        while (taken.intersects(box))
            box.translate(0, 4);
        if (box.bottom() > area().center().y())
            return;
        taken += box;
        painter.fillRect(box, withOpacity(ink.paper, 0.85));
        painter.setPen(ink.text);
        painter.drawText(box, Qt::AlignCenter, text);
    }
}

void CurvePlot::paintPoints(QPainter& painter, const Drawing::Trace& trace, const QColor& colour) const {
    const Line& line = trace.line;
    for (const Line::Stretch& points : line.within(xAxis().range, true)) {
        for (std::size_t point = points.first; point < points.end; ++point) {
            if (!std::isfinite(line.y()[point]))
                continue;
            const QPointF at = pixelOf(line.x()[point], line.y()[point]);
            if (trace.curve.style != Style::DottedCrosses) {
                painter.setPen(QPen(colour, trace.curve.style == Style::Label ? 8 : 5, Qt::SolidLine, Qt::RoundCap));
                painter.drawPoint(at);
                if (trace.curve.style == Style::Label)
                    painter.drawText(QRectF(at - QPointF(300, 36), QSizeF(600, 30)), Qt::AlignHCenter | Qt::AlignBottom,
                                     shown(trace.curve.label));
                continue;
            }
            painter.setPen(QPen(colour, 1.3));
            painter.drawLines(QList{QLineF(at - QPointF(3, 3), at + QPointF(3, 3)),
                                    QLineF(at - QPointF(3, -3), at + QPointF(3, -3))});
            painter.setPen(QPen(colour, 1.3, Qt::DotLine));
            if (point > points.first && std::isfinite(line.y()[point - 1]))
                painter.drawLine(pixelOf(line.x()[point - 1], line.y()[point - 1]), at);
        }
    }
}

void CurvePlot::paintRules(QPainter& painter, const Drawing::Trace& trace, const Ink& ink) const {
    const QRectF box = area();
    for (const Drawing::Mark& mark : trace.marks) {
        if (!xAxis().range.contains(mark.x) || (mark.kind && mark.kind != logs::Event::Kind::Restart))
            continue;
        const double at = std::floor(toPixel(mark.x, 1).x()) + 0.5;
        painter.setPen(QPen(mark.kind ? ink.faint : ink.bad, 1, Qt::DashLine));
        painter.drawLine(QLineF(at, box.top(), at, box.bottom()));
    }
}

void CurvePlot::paintMarks(QPainter& painter, const Drawing::Trace& trace, const Ink& ink) const {
    using Kind = logs::Event::Kind;
    const QColor colour = colourOf(trace, ink);
    const QRectF box = area();
    // Every stretch with a value that is not finite gets a band along the top.
    constexpr int bandStep = 2;
    painter.setRenderHint(QPainter::Antialiasing, false); // or its pieces would show seams
    const auto isGap = [&trace](std::size_t point) { return !std::isfinite(trace.line.y()[point]); };
    for (double left = box.left(); left < box.right() && trace.curve.series->nonFinite > 0; left += bandStep) {
        const Interval columns{toData({left, 0}).x(), toData({left + bandStep, 0}).x()};
        const auto holdsGap = [&trace](Line::Stretch points) { return trace.line.extremes(points).hasGap; };
        const auto isAmidGaps = [&](Line::Stretch points) {
            return points.end - points.first > 1 && isGap(points.first) && isGap(points.end - 1);
        };
        if (std::ranges::any_of(trace.line.within(columns, false), holdsGap) ||
            std::ranges::any_of(trace.line.within(columns, true), isAmidGaps))
            painter.fillRect(QRectF(left, box.top(), bandStep, 3), colour);
    }

    painter.setRenderHint(QPainter::Antialiasing);

    double lastSpike = -infinity;
    for (const Drawing::Mark& mark : trace.marks) {
        if (!xAxis().range.contains(mark.x))
            continue;
        const double at = std::floor(toPixel(mark.x, 1).x()) + 0.5;
        const QPointF centre(at, mark.kind == Kind::NonFinite ? box.top() + 13
                                                              : std::max(pixelOf(mark.x, mark.y).y(), box.top() + 6));
        if (mark.isDropped)
            drawMark(painter, Mark::Ring, centre, 18, {});
        if (mark.kind == Kind::NonFinite) {
            drawMark(painter, Mark::Nan, centre, 10, {});
        } else if (mark.kind == Kind::Zero) {
            drawMark(painter, Mark::Square, centre, 8, ink.bad);
        } else if (mark.kind == Kind::Spike && (mark.isDropped || std::abs(at - lastSpike) > 9)) {
            lastSpike = at;
            if (!mark.isDropped)
                paintStem(painter, trace, {mark.x, mark.y}, ink);
            drawMark(painter, Mark::Diamond, centre, 10, colour);
        }
    }
}

} // namespace ts::gui
