#include "app/gui/curves/LineRaster.h"

#include <QTransform>

#include <algorithm>

namespace ts::gui {
namespace {

/// `colour` over `below`, both premultiplied, where it covers `share` of the pixel.
QRgb over(QRgb colour, double share, QRgb below) {
    const auto times = [](QRgb pixel, unsigned of256) {
        return ((pixel & 0xFF00FFU) * of256 >> 8U & 0xFF00FFU) | ((pixel >> 8U & 0xFF00FFU) * of256 & 0xFF00FF00U);
    };
    const QRgb ink = times(colour, static_cast<unsigned>(share * 256));
    return ink + times(below, 256 - qAlpha(ink) - (qAlpha(ink) == 255 ? 1 : 0));
}

} // namespace

LineRaster::LineRaster(QSize pixels, double scale, Axis x, Axis y)
    : m_x(std::move(x)), m_y(std::move(y)), m_scale(scale),
      m_columns(pixels.transposed(), QImage::Format_ARGB32_Premultiplied) {
    m_columns.fill(Qt::transparent);
}

QImage LineRaster::image() const {
    return m_columns.transformed(QTransform().rotate(-90));
}

QPointF LineRaster::pixelOf(double x, double y) const {
    const double up = m_y.scale == Axis::Scale::Log && y <= 0 ? 0 : m_y.fractionOf(y);
    return {std::clamp(m_x.fractionOf(x), -1e9, 1e9) * m_columns.height(),
            std::clamp(up, -1e9, 1e9) * m_columns.width()};
}

void LineRaster::draw(const Line& line, const QColor& colour, bool isWide) {
    for (const Line::Stretch& points : line.within(m_x.range, true)) {
        m_spans.assign(m_columns.height(), {});
        addStretch(line, points);
        paint(colour, isWide);
    }
}

void LineRaster::cover(int column, double from, double to) {
    if (column >= 0 && column < std::ssize(m_spans))
        m_spans[column].include({std::min(from, to), std::max(from, to)});
}

void LineRaster::join(QPointF from, QPointF to) {
    const auto heightAt = [&](double x) {
        return std::lerp(from.y(), to.y(), std::clamp((x - from.x()) / (to.x() - from.x()), 0.0, 1.0));
    };
    const auto last = static_cast<int>(std::min<double>(std::max(to.x(), -1.0), std::ssize(m_spans)));
    for (auto column = static_cast<int>(std::clamp<double>(from.x(), 0, std::ssize(m_spans)));
         column <= last && to.x() > from.x(); ++column)
        cover(column, heightAt(column), heightAt(column + 1));
}

void LineRaster::addStretch(const Line& line, Line::Stretch points) {
    const std::vector<double>& x = line.x();
    const std::vector<double>& y = line.y();
    const double columns = m_columns.height();
    const auto isGap = [&](std::size_t point) { return point >= y.size() || !std::isfinite(y[point]); };
    for (std::size_t first = points.first, end = first; first < points.end; first = end) {
        const double left = std::floor(m_x.fractionOf(x[first]) * columns);
        end = std::lower_bound(x.begin() + first + 1, x.begin() + points.end, m_x.valueAt((left + 1) / columns)) -
              x.begin();
        if (first > points.first && !isGap(first - 1) && !isGap(first))
            join(pixelOf(x[first - 1], y[first - 1]), pixelOf(x[first], y[first]));
        const Line::Extremes extremes = line.extremes({first, end});
        if (extremes.values.low > extremes.values.high || left < 0 || left > columns)
            continue;
        const double low = pixelOf(0, extremes.values.low).y();
        const double high = pixelOf(0, extremes.values.high).y();
        // With gaps on both sides, it would be a mere speck.
        const bool isLone = (isGap(first) || isGap(first - 1)) && (isGap(end - 1) || isGap(end));
        const int radius = isLone ? static_cast<int>(2 * m_scale) : 0;
        for (int offset = -radius; offset <= radius; ++offset) {
            const double reach = std::sqrt(radius * radius - offset * offset);
            cover(static_cast<int>(std::min(left, columns - 1)) + offset, low - reach, high + reach);
        }
    }
}

void LineRaster::paint(const QColor& colour, bool isWide) {
    const QRgb ink = qPremultiply(colour.rgba());
    const double halfWidth = (isWide ? 1.75 : 0.75) * m_scale;
    const auto widening = static_cast<int>(std::lround(m_scale)) - (isWide ? 0 : 1);
    for (int column = 0; column < std::ssize(m_spans); ++column) {
        Interval span;
        for (int near = std::max(column - widening, 0); near <= column + widening && near < std::ssize(m_spans); ++near)
            span.include(m_spans[near]);
        const double low = std::max(span.low - halfWidth, 0.0);
        const double high = std::min<double>(span.high + halfWidth, m_columns.width());
        if (!(low < high))
            continue;
        auto* pixels = reinterpret_cast<QRgb*>(m_columns.scanLine(column));
        const auto first = static_cast<int>(low);
        const int last = static_cast<int>(std::ceil(high)) - 1;
        pixels[first] = over(ink, std::min<double>(first + 1, high) - low, pixels[first]);
        if (last == first)
            continue;
        pixels[last] = over(ink, high - last, pixels[last]);
        if (colour.alpha() == 255)
            std::fill(pixels + first + 1, pixels + last, ink);
        else
            std::transform(pixels + first + 1, pixels + last, pixels + first + 1,
                           [ink](QRgb below) { return over(ink, 1, below); });
    }
}

} // namespace ts::gui
