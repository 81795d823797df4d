#include "app/gui/traceplots/Description.h"
#include "app/gui/traceplots/FlameGraph.h"
#include "app/gui/traceplots/SliceLook.h"

#include <QPainter>

namespace ts::gui {
namespace {

using namespace traces;

/// What a colour of one study's graph stands for.
struct FrameSort {
    Kind kind;
    const char* name;
    int hue;
};

constexpr std::array<FrameSort, 6> frameSorts{{{Kind::Module, "module", 265},
                                               {Kind::Annotation, "annotation", 330},
                                               {Kind::Op, "operator", 195},
                                               {Kind::Runtime, "runtime", 50},
                                               {Kind::Kernel, "kernel", 120},
                                               {Kind::Transfer, "transfer", 20}}};

QColor fillOfKind(Kind kind, const Ink& ink) {
    const auto* sort = std::ranges::find(frameSorts, kind, &FrameSort::kind);
    return sort == frameSorts.end() ? ink.grid : sliceFill(sort->hue, ink);
}

/// Infinite for a frame that only the target has.
double relativeChange(const StackFrame& frame) {
    return frame.total[0] > 0 ? frame.total[1] / frame.total[0] - 1 : frame.total[1] > 0 ? infinity : 0;
}

/// The narrowest of a few ranges that holds the change of every frame with a hundredth of the time.
ColourScale changeScale(const Stacks& stacks, bool isDark) {
    double largest = 0;
    for (const StackFrame& frame : stacks.frames)
        if (frame.width >= stacks.frames.front().width / 100)
            largest = std::max(largest, std::abs(relativeChange(frame)));
    const double limit = largest <= 0.1 ? 0.1 : largest <= 0.2 ? 0.2 : largest <= 0.5 ? 0.5 : 1;
    const auto [least, most] = std::ranges::minmax(stacks.frames, {}, relativeChange);
    return {.ramp = isDark ? Ramp::DivergingOnDark : Ramp::Diverging,
            .range = {-limit, limit},
            .clipsLow = relativeChange(least) < -limit,
            .clipsHigh = relativeChange(most) > limit,
            .isPercent = true};
}

} // namespace

void FlameGraph::chooseColours() {
    const Ink ink(palette());
    m_scale = m_stacks && m_stacks->studies.size() > 1 ? std::optional(changeScale(*m_stacks, ink.dark)) : std::nullopt;
    std::vector<LegendEntry> entries;
    for (const FrameSort& sort : frameSorts)
        if (m_stacks && !m_scale && std::ranges::count(m_stacks->frames, sort.kind, &StackFrame::kind) > 0)
            entries.push_back({Mark::Square, sort.name, &Ink::text, sliceFill(sort.hue, ink)});
    setLegend(std::move(entries));
}

void FlameGraph::paintData(QPainter& painter, const Ink& ink) {
    if (!m_stacks)
        return;
    const std::vector<StackFrame>& frames = m_stacks->frames;
    const Colourer colourer(m_scale.value_or(ColourScale()));
    const QRect box = area();
    const double least = m_view.length() / box.width();
    for (std::uint32_t at = 0; at < frames.size();) {
        const StackFrame& frame = frames[at];
        if (frame.width < least && at != Stacks::root) { // and so are the siblings after it
            const StackFrame& parent = frames[frame.parent];
            const double end = parent.offset + parent.width - (parent.own[0] + parent.own[1]) / static_cast<double>(m_stacks->studies.size());
            QRectF rest = boxOf(at);
            rest.setRight(std::clamp<double>(toPixel(end / m_unit, 0).x(), rest.left(), box.right() + 1));
            painter.fillRect(rest, blend(ink.faint, ink.paper, 0.5));
            at = parent.end;
        } else if (frame.offset >= m_view.high || frame.offset + frame.width <= m_view.low || boxOf(at).top() > box.bottom()) {
            at = frame.end;
        } else {
            paintFrame(painter, ink, at++, m_scale ? QColor(colourer(std::min(relativeChange(frame), 1.0))) : fillOfKind(frame.kind, ink));
        }
    }
    if (m_selected == none)
        return;
    painter.setBrush(Qt::NoBrush);
    for (const auto& [colour, inset] : {std::pair(ink.paper, 1), {ink.text, 0}}) {
        painter.setPen(QPen(colour, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(boxOf(m_selected).adjusted(inset, inset, -inset, -inset));
    }
}

void FlameGraph::paintFrame(QPainter& painter, const Ink& ink, std::uint32_t at, QColor fill) const {
    QRectF shape = boxOf(at);
    const bool isDim = !m_lit.empty() && !m_lit[at];
    fill = isDim ? blend(fill, ink.paper, 0.78) : fill;
    if (shape.width() > 2)
        shape.adjust(0, 0, -1, 0);
    // A frame that has not changed has the colour of the paper, so it needs an edge.
    painter.fillRect(shape, blend(fill, ink.text, 0.25));
    if (shape.width() > 2)
        painter.fillRect(shape.adjusted(1, 1, -1, -1), fill);
    if (!m_lit.empty() && m_lit[at])
        painter.fillRect(shape.adjusted(0, shape.height() - 2, 0, 0), ink.accent);

    const QFontMetrics metrics = painter.fontMetrics();
    QRectF line = shape.adjusted(3, 0, -3, 0);
    if (line.width() < 1.8 * metrics.height())
        return;
    painter.setPen(isDim ? ink.faint : textOn(fill.rgb()));
    const StackFrame& frame = m_stacks->frames[at];
    const QString name = shown(briefName(m_stacks->name(at)));
    const QString amount = m_scale ? changeText(frame.total[0], frame.total[1]) : timeText(frame.total[0]);
    const int amountWidth = metrics.horizontalAdvance(amount) + 6;
    const double baseline = shape.top() + std::floor((shape.height() - metrics.height()) / 2) + metrics.ascent();
    if (line.width() > amountWidth + metrics.horizontalAdvance(name.left(m_scale ? 8 : 24))) {
        painter.drawText(QPointF(line.right() - amountWidth + 6, baseline), amount);
        line.adjust(0, 0, -amountWidth, 0);
    }
    painter.drawText(QPointF(line.left(), baseline), fittedName(name, line.width(), metrics));
}

void FlameGraph::paintOverlay(Canvas& canvas, const Ink& ink) {
    if (!m_scale)
        return;
    const QRect box = area();
    const int line = QFontMetrics(smallFont()).height();
    const QRect bar(box.right() + m_scroll->sizeHint().width() + 6, box.top() + 3, line * 2 / 3, box.height() - 6);
    const double limit = m_scale->range.high;
    const QString end = QString::number(qRound(100 * limit)) + '%';
    Ruler ruler{{{0, (m_scale->clipsLow ? "≤-" : "-") + end}, {0.5, "0"}, {1, (m_scale->clipsHigh ? "≥+" : "+") + end}},
                tr("target against baseline")};
    if (QFontMetrics(smallFont()).horizontalAdvance(ruler.label) > height() - 2 * box.top())
        ruler.label = tr("change");
    const Colourer colourer(*m_scale);
    if (bar.height() > bar.width())
        canvas.drawColourScale(rect(), bar, std::bind_front(&Colourer::atFraction, &colourer), ruler, ink);
}

} // namespace ts::gui
