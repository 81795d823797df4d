#include "app/gui/curveplots/LineRaster.h"

#include "core/cpu/Parallel.h"

#include <algorithm>
#include <numeric>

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

void fill(QRgb* first, QRgb* end, QRgb colour) {
    for (; end - first >= 8; first += 8) // a fixed length becomes vector stores
        std::fill_n(first, 8, colour);
    std::fill(first, end, colour);
}

void tint(QRgb* first, QRgb* end, QRgb colour) {
    const auto tinted = [colour](QRgb below) { return over(colour, 1, below); };
    for (; end - first >= 8; first += 8) // as above
        for (int at = 0; at < 8; ++at)
            first[at] = tinted(first[at]);
    std::transform(first, end, first, tinted);
}

/// Some columns of the image, few enough to stay in the cache while each line is drawn over the last.
class Strip {
public:
    static constexpr int width = 64;

    Strip(QSize size, int first, double scale, const Axis& x, const Axis& y)
        : m_size(size), m_first(first), m_end(std::min(first + width, size.width())),
          m_margin(static_cast<int>(4 * scale) + 2), m_scale(scale), m_x(x), m_y(y),
          m_columns(static_cast<std::size_t>(width) * size.height()) {}

    void draw(const Stroke& stroke) {
        const Interval range{m_x.valueAt(static_cast<double>(m_first - m_margin) / m_size.width()),
                             m_x.valueAt(static_cast<double>(m_end + m_margin) / m_size.width())};
        for (const Line::Stretch& points : stroke.line->within(range, true)) {
            m_spans.assign(width + 2 * m_margin, {});
            addStretch(*stroke.line, points);
            paint(stroke);
        }
    }
    void copyTo(uchar* bits, qsizetype bytesPerLine) const {
        for (int row = 0; row < m_size.height(); ++row) {
            auto* line = reinterpret_cast<QRgb*>(bits + (m_size.height() - 1 - row) * bytesPerLine);
            for (int column = m_first; column < m_end; ++column)
                line[column] = m_columns[(column - m_first) * m_size.height() + row];
        }
    }

private:
    QPointF pixelOf(double x, double y) const;
    void addStretch(const Line& line, Line::Stretch points);
    void join(QPointF from, QPointF to);
    void cover(int column, double from, double to);
    bool isInGap(int column, Dashes dashes) const;
    void paint(const Stroke& stroke);

    QSize m_size;
    int m_first;
    int m_end;
    /// The columns on each side whose spans can reach into the strip.
    int m_margin;
    double m_scale;
    const Axis& m_x;
    const Axis& m_y;
    /// Worked out once, as they would cost more than the drawing.
    Interval m_logRange{std::log(m_y.range.low), std::log(m_y.range.high)};
    /// Column by column from the bottom, so that a span is contiguous.
    std::vector<QRgb> m_columns;
    std::vector<Interval> m_spans;
};

QPointF Strip::pixelOf(double x, double y) const {
    const double up = m_y.scale != Axis::Scale::Log ? m_y.fractionOf(y)
                      : y <= 0                      ? 0
                                                    : (std::log(y) - m_logRange.low) / m_logRange.length();
    return {std::clamp(m_x.fractionOf(x), -1e9, 1e9) * m_size.width(), std::clamp(up, -1e9, 1e9) * m_size.height()};
}

void Strip::cover(int column, double from, double to) {
    if (const int place = column - m_first + m_margin; place >= 0 && place < std::ssize(m_spans))
        m_spans[place].include({std::min(from, to), std::max(from, to)});
}

void Strip::join(QPointF from, QPointF to) {
    const auto heightAt = [&](double x) {
        return std::lerp(from.y(), to.y(), std::clamp((x - from.x()) / (to.x() - from.x()), 0.0, 1.0));
    };
    const auto last = static_cast<int>(std::clamp<double>(to.x(), -1, m_end + m_margin));
    for (auto column =
             static_cast<int>(std::clamp<double>(from.x(), std::max(m_first - m_margin, 0), m_end + m_margin));
         column <= last && to.x() > from.x(); ++column)
        cover(column, heightAt(column), heightAt(column + 1));
}

void Strip::addStretch(const Line& line, Line::Stretch points) {
    const std::vector<double>& x = line.x();
    const std::vector<double>& y = line.y();
    const double columns = m_size.width();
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

bool Strip::isInGap(int column, Dashes dashes) const {
    if (dashes.empty())
        return false;
    int along = static_cast<int>((m_first + column) / m_scale) % std::reduce(dashes.begin(), dashes.end());
    std::size_t part = 0;
    for (; along >= dashes[part]; ++part)
        along -= dashes[part];
    if (part % 2 == 0)
        return false;
    const Interval& own = m_spans[column + m_margin];
    Interval around = m_spans[column + 2];
    around.include(m_spans[column + 2 * m_margin - 2]);
    const double reach = 8 * m_scale + std::max(around.length(), 0.0);
    return own.high <= around.high + reach && own.low >= around.low - reach;
}

void Strip::paint(const Stroke& stroke) {
    const QRgb full = qPremultiply(stroke.colour.rgba());
    const QRgb faint = over(full, 0.12, 0);
    const double halfWidth = (stroke.isWide ? 1.75 : stroke.dashes.empty() ? 0.75 : 1) * m_scale;
    const auto widening = static_cast<int>(std::lround(m_scale)) - (stroke.isWide ? 0 : 1);
    for (int column = 0; column < m_end - m_first; ++column) {
        Interval span;
        for (int near = -widening; near <= widening; ++near)
            span.include(m_spans[column + m_margin + near]);
        const double low = std::max(span.low - halfWidth, 0.0);
        const double high = std::min<double>(span.high + halfWidth, m_size.height());
        if (!(low < high))
            continue;
        const QRgb ink = isInGap(column, stroke.dashes) ? faint : full;
        QRgb* const pixels = &m_columns[static_cast<std::size_t>(column) * m_size.height()];
        const auto first = static_cast<int>(low);
        const int last = static_cast<int>(std::ceil(high)) - 1;
        pixels[first] = over(ink, std::min<double>(first + 1, high) - low, pixels[first]);
        if (last == first)
            continue;
        pixels[last] = over(ink, high - last, pixels[last]);
        if (qAlpha(ink) == 255)
            fill(pixels + first + 1, pixels + last, ink);
        else
            tint(pixels + first + 1, pixels + last, ink);
    }
}

} // namespace

void drawLines(QImage& image, double scale, const Axis& x, const Axis& y, const std::vector<Stroke>& strokes) {
    uchar* const bits = image.bits();
    parallelFor((image.width() + Strip::width - 1) / Strip::width, [&](std::size_t at) {
        Strip strip(image.size(), static_cast<int>(at) * Strip::width, scale, x, y);
        for (const Stroke& stroke : strokes)
            strip.draw(stroke);
        strip.copyTo(bits, image.bytesPerLine());
    });
}

} // namespace ts::gui
