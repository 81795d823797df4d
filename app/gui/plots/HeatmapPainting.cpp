#include "app/gui/plots/Heatmap.h"

#include <QPainter>
#include <QPainterPath>

#include <set>

namespace ts::gui {
namespace {

bool isBroken(const Interval& extremes) {
    return extremes != Interval() && !(std::isfinite(extremes.high) && std::isfinite(extremes.low));
}

/// Whether a non-finite bucket is alone or part of a thin line, and so could be overlooked.
bool isLone(const PooledGrid& grid, Channel channel, Index row, Index column) {
    int broken = 0;
    for (Index r = std::max<Index>(row - 1, 0); r <= std::min(row + 1, grid.rows - 1); ++r)
        for (Index c = std::max<Index>(column - 1, 0); c <= std::min(column + 1, grid.columns - 1); ++c)
            broken += isBroken(grid.extremes[channel][r * grid.columns + c]) ? 1 : 0;
    return broken <= 4;
}

} // namespace

void Heatmap::paintData(QPainter& painter, const Ink& ink) {
    if (!m_content.overview)
        return;
    if (m_linePen)
        paintLine(painter, ink);
    else
        paintCells(painter, ink);
    if (printsValues())
        paintValues(painter);
    paintSelection(painter, ink);
    if (m_stamp.isEmpty())
        return;
    painter.setFont(font());
    QRectF box = QRectF(painter.fontMetrics().boundingRect(m_stamp)).adjusted(-10, -5, 10, 5);
    box.moveCenter(QRectF(area()).center());
    painter.setPen(ink.text);
    painter.setBrush(ink.paper);
    painter.drawRect(box);
    painter.drawText(box, Qt::AlignCenter, m_stamp);
}

void Heatmap::paintOverlay(Canvas& canvas, const Ink&) {
    QPainter& painter = canvas.painter();
    if (!m_content.overview)
        return;
    painter.save();
    painter.setClipRect(area().adjusted(-8, -5, 8, 5)); // a mark on the edge stays whole
    if (!printsValues() || m_linePen || !m_content.printsNonFinite)
        paintMarks(painter);
    for (const CellPosition& cell : m_viewport.rings()) {
        if (!m_viewport.visible().contains(cell) || (!m_linksColumns && m_content.channel != Baseline))
            continue;
        const QRectF box = rectOf({cell.row, cell.column, 1, 1});
        if (m_linePen || std::max(box.width(), box.height()) < 14) {
            drawMark(painter, Mark::Ring, centreOf(cell), 17, {});
            continue;
        }
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setBrush(Qt::NoBrush);
        for (const QPen& pen : {QPen(Qt::white, 3.6), QPen(Qt::black, 1.6)}) {
            painter.setPen(pen);
            painter.drawRoundedRect(box.adjusted(-2, -2, 2, 2), 7, 7);
        }
    }
    painter.restore();
}

void Heatmap::paintCells(QPainter& painter, const Ink& ink) {
    const QSize pixels = (QSizeF(area().size()) * rasterScale(painter)).toSize();
    if (m_raster.size() != pixels || m_rasterPaper != ink.paper.rgb()) {
        m_rasterPaper = ink.paper.rgb();
        m_raster = rasterise(m_content, m_viewport, pixels, m_rasterPaper);
    }
    painter.drawImage(QRectF(area()), m_raster);
}

void Heatmap::paintLine(QPainter& painter, const Ink& ink) {
    const CellRect visible = m_viewport.visible();
    const QColor colour = ink.*(*m_linePen);
    const auto heightOf = [this](double value) {
        return toPixel(0, m_content.scale.log ? std::abs(value) : value).y();
    };
    painter.setRenderHint(QPainter::Antialiasing);
    QPointF previous;
    bool joins = false;
    for (Index column = std::max<Index>(visible.column - 1, 0);
         column <= visible.column + visible.columns && column < m_viewport.whole().columns;) {
        const MapLayer& layer = m_content.layerAt({0, column});
        const CellRect cells = layer.plan.bucketOf({0, column});
        const std::size_t bucket = (column - layer.plan.cells.column) / layer.plan.columnsPerBucket;
        const Interval extremes = layer.grid.extremes[m_content.channel][bucket];
        const QRectF box = rectOf(cells);
        column = cells.column + cells.columns;
        if (isBroken(extremes) || extremes == Interval()) {
            QColor band(isBroken(extremes) ? Colourer(m_content.scale)(representative(extremes, 0))
                                           : ColourScale::leftOutColour);
            band.setAlpha(70);
            painter.fillRect(QRectF(box.left(), box.top(), std::max(box.width(), 1.0), box.height()), band);
            joins = false;
            continue;
        }
        const bool lit = !m_content.brush || layer.isLit(bucket, *m_content.brush);
        const QLineF span(box.center().x(), heightOf(extremes.low), box.center().x(), heightOf(extremes.high));
        painter.setPen(QPen(lit ? colour : ink.grid, 0));
        if (joins)
            painter.drawLine(previous, span.center());
        painter.setPen(QPen(lit ? colour : ink.grid, box.width() > 5 ? 4 : 1.2, Qt::SolidLine, Qt::RoundCap));
        extremes.low == extremes.high ? painter.drawPoint(span.p1()) : painter.drawLine(span);
        previous = span.center();
        joins = true;
    }
}

void Heatmap::paintValues(QPainter& painter) {
    const CellRect visible = m_viewport.visible();
    const QFontMetricsF small(painter.font());
    for (Index row = visible.row; row < visible.row + visible.rows; ++row) {
        for (Index column = visible.column; column < visible.column + visible.columns; ++column) {
            const MapLayer& layer = m_content.layerAt({row, column});
            if (layer.plan.isPooled() || !layer.plan.cells.contains({row, column}))
                continue;
            const CellRect& cells = layer.plan.cells;
            const Interval& extremes =
                layer.grid.extremes[m_content.channel][(row - cells.row) * cells.columns + column - cells.column];
            if (extremes == Interval())
                continue;
            const double value = representative(extremes, m_content.centre);
            if (!std::isfinite(value) && !m_content.printsNonFinite)
                continue;
            QRectF box = rectOf({row, column, 1, 1});
            QString text;
            for (int digits = m_content.integers ? 15 : 7;
                 digits > 0 && (text.isEmpty() || small.horizontalAdvance(text) > box.width() - 6); --digits)
                text = m_content.scale.isPercent && std::isfinite(value)
                           ? shown(percentText(value))
                           : shortNumber(value, std::min(digits, m_content.mostDigits));
            if (m_linePen) {
                const double dot = centreOf({row, column}).y();
                box.setTop(dot + (dot - area().top() < 2 * small.height() ? 8 : -8 - small.height()));
                box.setHeight(small.height());
                painter.setPen(palette().color(QPalette::Text));
            } else {
                const QPointF inRaster =
                    (box.intersected(area()).center() - area().topLeft()) * m_raster.width() / area().width();
                painter.setPen(
                    textOn(m_raster.pixel(std::clamp(static_cast<int>(inRaster.x()), 0, m_raster.width() - 1),
                                          std::clamp(static_cast<int>(inRaster.y()), 0, m_raster.height() - 1))));
            }
            if (QRectF(area()).contains(box.center())) // half a number would mislead
                painter.drawText(box.intersected(area()), Qt::AlignCenter,
                                 small.horizontalAdvance(text) <= box.intersected(area()).width() ? text : QString());
        }
    }
}

void Heatmap::paintMarks(QPainter& painter) {
    constexpr double size = 9;
    const CellRect visible = m_viewport.visible();
    const MapLayer& layer = m_content.detail ? *m_content.detail : *m_content.overview;
    const PooledGrid& grid = layer.grid;
    std::set<std::pair<int, int>> taken;
    for (Index row = 0; row < grid.rows; ++row) {
        for (Index column = 0; column < grid.columns; ++column) {
            const Interval& extremes = grid.extremes[m_content.channel][row * grid.columns + column];
            if (!isBroken(extremes) || !isLone(grid, m_content.channel, row, column))
                continue;
            const CellRect cells =
                layer.plan.bucketOf({layer.plan.cells.row + row * layer.plan.rowsPerBucket,
                                     layer.plan.cells.column + column * layer.plan.columnsPerBucket});
            const CellPosition middle{cells.row + cells.rows / 2, cells.column + cells.columns / 2};
            if (!visible.contains(middle))
                continue;
            const QPointF centre = centreOf(middle);
            const double value = representative(extremes, 0);
            if (taken.size() < 1500 &&
                taken.emplace(static_cast<int>(centre.x() / (2 * size)), static_cast<int>(centre.y() / size)).second)
                drawMark(painter,
                         std::isnan(value) ? Mark::Nan
                         : value > 0       ? Mark::PositiveInf
                                           : Mark::NegativeInf,
                         centre, size, {});
        }
    }
}

void Heatmap::paintSelection(QPainter& painter, const Ink& ink) {
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setBrush(Qt::NoBrush);
    const std::array<QPen, 2> twoTone{QPen(Qt::white, 1), QPen(Qt::black, 1, Qt::DashLine)};
    for (const QPen& pen : {QPen(Qt::white, 3), QPen(Qt::black, 1)}) {
        painter.setPen(pen);
        for (const CellRect& cells : m_viewport.outlines())
            painter.drawRect(rectOf(cells).adjusted(-2, -2, 2, 2) & QRectF(area()).adjusted(1, 1, -2, -2));
    }
    if (const std::optional<CellRect>& region = m_draggedRegion ? m_draggedRegion : m_viewport.region()) {
        QPainterPath outside;
        outside.addRect(area());
        outside.addRect(rectOf(*region));
        QColor veil = blend(ink.paper, Qt::gray, 0.35);
        veil.setAlpha(m_content.brush ? 215 : 110);
        painter.fillPath(outside, veil);
        painter.setPen(QPen(ink.accent, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(rectOf(*region));
    }
    if (const std::optional<CellPosition>& cell = m_viewport.crosshair()) {
        const QRectF frame = area();
        const QRectF box = rectOf({cell->row, cell->column, 1, 1});
        const QPointF at = m_linePen ? centreOf(*cell) : box.center();
        const bool showsColumn = m_linksColumns || m_viewport.crosshairChannel() == m_content.channel;
        if (printsValues() && !m_linePen) { // through the middle, the lines would strike out the values
            for (const QPen& pen : twoTone) {
                painter.setPen(pen);
                painter.drawRect(QRectF(frame.left() - 1, box.top(), frame.width() + 2, box.height()));
                if (showsColumn)
                    painter.drawRect(QRectF(box.left(), frame.top() - 1, box.width(), frame.height() + 2));
            }
            return;
        }
        // The lines stop short of the cell, so that they hide neither it nor its value.
        const QRectF gap = (m_linePen ? QRectF(at, at) : box).adjusted(-3, -3, 3, 3);
        for (const QPen& pen : twoTone) {
            painter.setPen(pen);
            if (!showsColumn && !m_linePen)
                painter.drawLine(QLineF(frame.left(), at.y(), frame.right(), at.y()));
            if (showsColumn)
                painter.drawLines(QList{QLineF(gap.left(), at.y(), std::min(frame.left(), gap.left()), at.y()),
                                        QLineF(gap.right(), at.y(), std::max(frame.right(), gap.right()), at.y()),
                                        QLineF(at.x(), gap.top(), at.x(), std::min(frame.top(), gap.top())),
                                        QLineF(at.x(), gap.bottom(), at.x(), std::max(frame.bottom(), gap.bottom()))});
        }
    }
}

} // namespace ts::gui
