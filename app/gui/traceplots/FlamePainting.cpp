#include "app/gui/plots/ColourScale.h"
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

/// The logarithm of the target's time over the baseline's; infinite if one of them is 0.
double logRatioOf(const StackFrame& frame) {
    return frame.total[0] == frame.total[1] ? 0 : std::log(frame.total[1]) - std::log(frame.total[0]);
}

/// The least of a few ratios that covers every frame of both studies with a hundredth of the time.
double reachOf(const Stacks& stacks) {
    double largest = 0;
    for (const StackFrame& frame : stacks.frames)
        if (frame.width >= stacks.frames.front().width / 100 && std::isfinite(logRatioOf(frame)))
            largest = std::max(largest, std::abs(logRatioOf(frame)));
    for (const double ratio : {1.25, 2.0, 4.0})
        if (largest <= std::log(ratio))
            return ratio;
    return 10;
}

/// From 0 for the most time saved to 1 for the most lost. The ramp's ends are spared, as their hues are hard to tell.
std::function<QRgb(double)> changeColours(const Ink& ink) {
    return [colourer = Colourer({.ramp = ink.dark ? Ramp::DivergingOnDark : Ramp::Diverging})](double fraction) {
        return colourer.atFraction(std::lerp(0.1, 0.9, std::clamp(fraction, 0.0, 1.0)));
    };
}

} // namespace

void FlameGraph::chooseColours() {
    const Ink ink(palette());
    m_reach = m_stacks && m_stacks->studies.size() > 1 ? std::optional(reachOf(*m_stacks)) : std::nullopt;
    std::vector<LegendEntry> entries;
    for (const FrameSort& sort : frameSorts)
        if (m_stacks && !m_reach && std::ranges::count(m_stacks->frames, sort.kind, &StackFrame::kind) > 0)
            entries.push_back({Mark::Square, sort.name, &Ink::text, sliceFill(sort.hue, ink)});
    setLegend(std::move(entries));
}

void FlameGraph::paintData(QPainter& painter, const Ink& ink) {
    if (!m_stacks)
        return;
    const std::vector<StackFrame>& frames = m_stacks->frames;
    const std::function<QRgb(double)> colourAt = changeColours(ink);
    const QRect box = area();
    const double least = m_view.length() / box.width();
    for (std::uint32_t at = 0; at < frames.size();) {
        const StackFrame& frame = frames[at];
        if (frame.width < least && at != Stacks::root) { // and so are the siblings after it
            const StackFrame& parent = frames[frame.parent];
            const double end = parent.offset + parent.width -
                               (parent.own[0] + parent.own[1]) / static_cast<double>(m_stacks->studies.size());
            QRectF rest = boxOf(at);
            rest.setRight(std::clamp<double>(toPixel(end / m_unit, 0).x(), rest.left(), box.right() + 1));
            painter.fillRect(rest, blend(ink.faint, ink.paper, 0.5));
            at = parent.end;
        } else if (frame.offset >= m_view.high || frame.offset + frame.width <= m_view.low ||
                   boxOf(at).top() > box.bottom()) {
            at = frame.end;
        } else {
            paintFrame(painter, ink, at++,
                       m_reach ? QColor(colourAt(0.5 + logRatioOf(frame) / std::log(*m_reach) / 2))
                               : fillOfKind(frame.kind, ink));
        }
    }
    if (m_selected == none)
        return;
    painter.setBrush(Qt::NoBrush);
    for (const auto& [colour, inset] : {std::pair(ink.paper, 0), {ink.text, -1}}) {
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
    const QString amount = m_reach ? changeText(frame.total[0], frame.total[1]) : timeText(frame.total[0]);
    const int amountWidth = metrics.horizontalAdvance(amount) + 6;
    const double baseline = shape.top() + std::floor((shape.height() - metrics.height()) / 2) + metrics.ascent();
    if (line.width() > amountWidth + metrics.horizontalAdvance(name.left(m_reach ? 8 : 24))) {
        painter.drawText(QPointF(line.right() - amountWidth + 6, baseline), amount);
        line.adjust(0, 0, -amountWidth, 0);
    }
    painter.drawText(QPointF(line.left(), baseline), fittedName(name, line.width(), metrics));
}

void FlameGraph::paintOverlay(Canvas& canvas, const Ink& ink) {
    if (!m_reach)
        return;
    const QRect box = area();
    const int line = QFontMetrics(smallFont()).height();
    const QRect bar(box.right() + m_scroll->sizeHint().width() + 6, box.top() + 3, line * 2 / 3, box.height() - 6);
    const auto change = [](double ratio) { return changeText(1, ratio); };
    Ruler ruler{{{0, "≤" + change(1 / *m_reach)}, {0.5, "0%"}, {1, "≥" + change(*m_reach)}},
                tr("change of time (log)")};
    const double between = *m_reach < 2 ? 1.1 : std::round(2 * std::sqrt(*m_reach)) / 2;
    for (const double ratio : {1 / between, between})
        if (bar.height() > line * 8)
            ruler.ticks.push_back({0.5 + std::log(ratio) / std::log(*m_reach) / 2, change(ratio)});
    if (bar.height() > bar.width())
        canvas.drawColourScale(rect(), bar, changeColours(ink), ruler, ink);
}

} // namespace ts::gui
