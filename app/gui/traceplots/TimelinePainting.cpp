#include "app/gui/traceplots/Description.h"
#include "app/gui/traceplots/SliceLook.h"
#include "app/gui/traceplots/Timeline.h"
#include "core/base/Text.h"

#include <QPainter>

namespace ts::gui {
namespace {

using namespace traces;

/// The numbered modules of one class share a hue, and so do the steps.
int hueOf(std::string_view name) {
    return static_cast<int>(
        std::hash<std::string_view>()(name.starts_with(modulePrefix) ? withoutNumber(name) : opRowName(name)) % 360);
}

QColor withAlpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

void drawArrow(QPainter& painter, QPointF from, QPointF to, const Ink& ink) {
    QLineF back(to, from);
    back.setLength(7);
    const QPointF side = QPointF(back.dy(), -back.dx()) * 0.45;
    for (const QPen& pen : {QPen(withAlpha(ink.paper, 170), 3), QPen(ink.text, 1)}) {
        painter.setPen(pen);
        painter.setBrush(ink.text);
        painter.drawLine(from, back.p2());
        painter.drawPolygon(QPolygonF({to, back.p2() + side, back.p2() - side}));
    }
}

} // namespace

void Timeline::paintData(QPainter& painter, const Ink& ink) {
    const QRect box = area();
    const std::size_t first = std::ranges::upper_bound(m_tops, m_scroll->value()) - m_tops.begin() - 1;
    for (std::size_t at = first; at < m_open.size() && topOf(at) <= box.bottom(); ++at) {
        const Chart::Section& section = m_chart->sections[at];
        int top = topOf(at) + headingHeight();
        if (m_open[at] && section.curve)
            paintCurve(painter, ink, section, QRect(box.left(), top, box.width(), topOf(at + 1) - top - 3));
        for (std::size_t lane = 0; m_open[at] && lane < section.lanes.size(); ++lane, top += laneHeight())
            if (top + laneHeight() > box.top() && top <= box.bottom())
                paintLane(painter, ink, {at, lane}, top);
        paintTitle(painter, ink, at);
    }
    paintRange(painter, ink);
    paintSelection(painter, ink);
}

void Timeline::paintTitle(QPainter& painter, const Ink& ink, std::size_t at) const {
    const Chart::Section& section = m_chart->sections[at];
    const QRect box(area().left(), headingTopOf(at), area().width(), headingHeight() - 1);
    painter.fillRect(box, blend(ink.text, ink.paper, 0.92));
    std::int64_t events = 0;
    for (const Lane& lane : section.lanes)
        events += std::ssize(lane.slices);
    const Interval values = section.curve ? section.curve->extremes({0, section.curve->y().size()}).values : Interval();
    const QString extra = section.curve ? tr("%1 to %2")
                                              .arg(curveValueText(section, std::min(values.low, 0.0)),
                                                   curveValueText(section, values.high))
                                        : shown(counted(events, "event"));
    const QFontMetrics metrics = painter.fontMetrics();
    const QRect line = box.adjusted(4, 0, -4, 0);
    painter.setPen(ink.faint);
    painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter, extra);
    painter.setPen(ink.text);
    painter.drawText(
        line, Qt::AlignVCenter,
        (m_open[at] ? "▾ " : "▸ ") +
            metrics.elidedText(section.title, Qt::ElideMiddle, line.width() - metrics.horizontalAdvance(extra) - 30));
}

void Timeline::paintLane(QPainter& painter, const Ink& ink, Chart::Place place, int top) {
    const Trace& trace = *m_chart->trace;
    const Lane& lane = m_chart->sections[place.section].lanes[place.lane];
    const QRectF box = area();
    const double pixel = 1 / rasterScale(painter);
    const double height = laneHeight() - 1;
    const QFontMetrics metrics = painter.fontMetrics();
    const auto edgeOf = [&](Nanos time) {
        const double share = std::clamp((m_chart->timeOf(time) - m_view.low) / m_view.length(), 0.0, 1.0);
        return std::floor((box.left() + share * box.width()) / pixel) * pixel;
    };
    for (const Block& block : visibleBlocks(lane)) {
        const std::uint32_t name = trace.slices[lane.slices[block.first]].name;
        const auto [look, isNew] = m_looks.try_emplace(name);
        if (isNew)
            look->second = {shown(briefName(trace.names[name])), hueOf(trace.names[name])};
        const bool isSingle = block.end - block.first == 1;
        const double left = std::min(edgeOf(block.start), box.right() - 1);
        const double width = std::max(edgeOf(block.stop) - left, 1.0);
        const bool isLit = m_highlight && m_highlight->touches(place, block);
        const bool isDim = m_highlight && !isLit;
        QColor fill = lane.group == Group::Markers ? ink.grid : sliceFill(look->second.second, ink);
        if (width < 2 * leastWidth) // a thin one needs a stronger colour to be seen
            fill = isLit ? ink.accent : blend(fill, ink.faint, !isSingle ? 0.65 : ink.dark ? 0.45 : 0.3);
        const QRectF shape(left, top, width >= 2 * leastWidth ? width - pixel : width, height);
        painter.fillRect(shape, isDim ? blend(fill, ink.paper, 0.78) : fill);
        if (isLit)
            painter.fillRect(shape.adjusted(0, height - 2, 0, 0), ink.accent);
        if (isSingle && width > 2.2 * height) {
            painter.setPen(isDim ? ink.faint : ink.text);
            painter.drawText(QPointF(left + 3, top + (height - metrics.height()) / 2 + metrics.ascent()),
                             fittedName(look->second.first, width - 5, metrics));
        }
    }
}

void Timeline::paintCurve(QPainter& painter, const Ink& ink, const Chart::Section& section, const QRect& box) const {
    const Line& line = *section.curve;
    Interval values = line.extremes({0, line.y().size()}).values;
    values.include({0, 0});
    const Axis axis{drawable(values)};
    const auto heightOf = [&](double value) {
        return box.bottom() - std::floor(axis.fractionOf(value) * (box.height() - 2));
    };
    const auto reach = [&](int pixel) -> std::size_t {
        return std::ranges::upper_bound(line.x(), timeAt(pixel)) - line.x().begin();
    };
    const QColor fill = blend(ink.good, ink.paper, 0.72);
    std::size_t first = reach(box.left());
    for (int pixel = box.left(); pixel <= box.right(); ++pixel) {
        const std::size_t end = reach(pixel + 1);
        if (end > 0) { // a value holds until the next sample
            const Interval span = line.extremes({std::max<std::size_t>(first, 1) - 1, end}).values;
            painter.fillRect(QRectF(QPointF(pixel, heightOf(span.low)), QPointF(pixel + 1, heightOf(0))).normalized(),
                             fill);
            painter.fillRect(QRectF(QPointF(pixel, heightOf(span.high)), QPointF(pixel + 1, heightOf(span.low) + 1)),
                             ink.good);
        }
        first = end;
    }
}

void Timeline::paintRange(QPainter& painter, const Ink& ink) const {
    // With neither end in view, its length would be taken for that of the view.
    if (!m_range || (m_range->low < m_view.low && m_range->high > m_view.high))
        return;
    const QRectF box = area();
    const double left = pixelOf(m_range->low);
    const double right = pixelOf(m_range->high);
    painter.fillRect(QRectF(left, box.top(), right - left, box.height()), withAlpha(ink.accent, 28));
    for (const double edge : {left, right})
        painter.fillRect(QRectF(std::floor(edge), box.top(), 1, box.height()), ink.accent);
    const QString text = timeText(m_range->length());
    QRectF label(QPointF(), painter.fontMetrics().size(0, text) + QSize(8, 0));
    label.moveCenter(
        {(std::max(left, box.left()) + std::min(right, box.right())) / 2, box.bottom() - label.height() / 2});
    painter.fillRect(label, ink.accent);
    painter.setPen(ink.paper);
    painter.drawText(label, Qt::AlignCenter, text);
}

void Timeline::paintSelection(QPainter& painter, const Ink& ink) const {
    if (m_selected == none)
        return;
    painter.setPen(QPen(ink.text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(boxOf(m_selected).adjusted(-1, -1, 1, 1));
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Work& work : m_arrows) {
        const QRectF target = boxOf(work.slice);
        drawArrow(painter, {pixelOf(m_chart->timeOf(work.launchTime)), boxOf(work.launch).center().y()},
                  {target.left(), target.center().y()}, ink);
    }
}

} // namespace ts::gui
