// A flame graph's view, selection and input. FlamePainting.cpp draws it.
#include "app/gui/traceplots/FlameGraph.h"

#include "app/gui/traceplots/Description.h"
#include "core/base/Text.h"
#include "core/tables/TextTable.h"

#include <QWheelEvent>

namespace ts::gui {

using traces::none;
using traces::StackFrame;
using traces::Stacks;

FlameGraph::FlameGraph() {
    setMouseTracking(true);
    setTickDigits(2);
    y().scale = Axis::Scale::Cells;
    y().inverted = true;
    m_scroll->setAccessibleName(tr("Call depth"));
    connect(m_scroll, &QScrollBar::valueChanged, this, &FlameGraph::layOutRows);
    setStacks({});
}

void FlameGraph::setStacks(traces::StacksPtr stacks, const QString& whose) {
    m_selected = m_selected != none && stacks ? stacks->frameAt(m_stacks->pathOf(m_selected)) : none;
    m_stacks = std::move(stacks);
    m_lit.clear();
    m_drag.reset();
    m_rows = 1;
    setTitle(tr("Flame graph"));
    if (m_stacks) {
        const QString clock = m_stacks->clock == traces::Clock::Gpu ? "GPU" : "CPU";
        const TimeUnit unit = timeUnitFor(bounds().high);
        m_unit = unit.nanoseconds;
        m_rows += static_cast<int>(std::ranges::max(m_stacks->frames, {}, &StackFrame::depth).depth);
        setTitle(tr("%1 time by call stack: %2").arg(clock, whose));
        setAxisLabels((m_stacks->studies.size() > 1
                           ? tr("%1 time summed over %3, as the mean of baseline and target [%2]")
                           : tr("%1 time summed over %3 [%2]"))
                          .arg(clock, unit.name, m_stacks->clock == traces::Clock::Gpu ? tr("streams") : tr("threads")),
                      tr("call depth"));
        setNote(m_stacks->frames.size() > 1 ? QString() : tr("Nothing takes %1 time here").arg(clock));
    }
    setStale(false);
    chooseColours();
    m_scroll->setValue(0);
    layOutRows();
    fit();
}

QRect FlameGraph::area() const {
    QRect box = Plot::area();
    const QFontMetrics small(smallFont());
    const int colourBar = m_reach ? small.horizontalAdvance("≥+100%") + small.height() * 5 / 3 + 16 : 0;
    box.setRight(std::max(width() - m_scroll->sizeHint().width() - 5 - colourBar, box.left() + 1));
    return box;
}

int FlameGraph::rowHeight() const {
    const int least = QFontMetrics(smallFont()).height() + 1;
    return std::clamp(area().height() / m_rows, least, least * 4);
}

std::vector<Tick> FlameGraph::ticksAlong(Qt::Orientation axis) const {
    std::vector<Tick> ticks = Plot::ticksAlong(axis);
    std::erase_if(ticks, [&](const Tick& tick) { return axis == Qt::Vertical && tick.value > m_rows; });
    return ticks;
}

Interval FlameGraph::bounds() const {
    return {0, m_stacks ? std::max(m_stacks->frames.front().width, 1.0) : 1};
}

void FlameGraph::layOutRows() {
    const QRect box = area();
    const double height = rowHeight();
    m_scroll->setGeometry(box.right() + 3, box.top() - 1, m_scroll->sizeHint().width(), box.height() + 2);
    m_scroll->setRange(0, std::max(m_rows * rowHeight() - box.height(), 0));
    m_scroll->setPageStep(box.height());
    m_scroll->setSingleStep(rowHeight());
    m_scroll->setVisible(m_scroll->maximum() > 0);
    y().range = {m_scroll->value() / height, (m_scroll->value() + box.height()) / height};
    update();
}

void FlameGraph::resizeEvent(QResizeEvent* event) {
    layOutRows();
    Plot::resizeEvent(event);
}

void FlameGraph::setView(const Interval& view) {
    m_view = keptInside(view, bounds());
    x().range = {m_view.low / m_unit, m_view.high / m_unit};
    update();
}

void FlameGraph::fit() {
    setView(bounds());
}

void FlameGraph::zoomTo(std::uint32_t frame) {
    const StackFrame& own = m_stacks->frames[frame];
    setView({own.offset, own.offset + std::max({own.width, own.offset * 1e-12, 1.0})});
}

void FlameGraph::zoomAbout(QPointF about, double factor) {
    setView(zoomed(m_view, about.x() * m_unit, factor, bounds(), std::max(1.0, m_view.high * 1e-12)));
}

void FlameGraph::select(std::uint32_t frame) {
    m_selected = frame;
    update();
    if (frame == none)
        return;
    const StackFrame& own = m_stacks->frames[frame];
    const int top = static_cast<int>(own.depth) * rowHeight();
    m_scroll->setValue(std::min(std::max(m_scroll->value(), top + rowHeight() - area().height()), top));
    if (own.offset >= m_view.high || own.offset + own.width <= m_view.low)
        setView({own.offset, own.offset + m_view.length()});
}

void FlameGraph::choose(std::uint32_t frame) {
    select(frame);
    emit chosen(frame);
}

void FlameGraph::setLit(std::vector<bool> frames) {
    m_lit = std::move(frames);
    update();
}

QRectF FlameGraph::boxOf(std::uint32_t frame) const {
    const StackFrame& own = m_stacks->frames[frame];
    const QRectF box = area();
    const auto edgeOf = [&](double time) {
        return std::floor(box.left() + std::clamp((time - m_view.low) / m_view.length(), 0.0, 1.0) * box.width());
    };
    return {edgeOf(own.offset), box.top() + static_cast<int>(own.depth) * rowHeight() - m_scroll->value(),
            std::max(edgeOf(own.offset + own.width) - edgeOf(own.offset), 1.0), rowHeight() - 1.0};
}

std::uint32_t FlameGraph::frameAt(QPointF point) const {
    if (!m_stacks || !note().isEmpty() || !area().contains(point.toPoint()))
        return none;
    const double time = toData(point).x() * m_unit;
    const std::vector<StackFrame>& frames = m_stacks->frames;
    for (std::uint32_t at = 0; at < frames.size();) {
        const bool isAround = time >= frames[at].offset && time < frames[at].offset + frames[at].width;
        if (isAround && frames[at].depth == static_cast<std::uint32_t>(std::max(toData(point).y(), 0.0)))
            return at;
        at = isAround ? at + 1 : frames[at].end;
    }
    return none;
}

std::uint32_t FlameGraph::neighbour(int key) const {
    if (m_selected == none)
        return Stacks::root;
    const std::vector<StackFrame>& frames = m_stacks->frames;
    const StackFrame& own = frames[m_selected];
    if (key == Qt::Key_Down)
        return m_selected + 1 < own.end ? m_selected + 1 : m_selected;
    if (own.parent == none)
        return m_selected;
    if (key == Qt::Key_Up)
        return own.parent;
    if (key == Qt::Key_Right)
        return own.end < frames[own.parent].end ? own.end : m_selected;
    std::uint32_t before = own.parent + 1;
    while (frames[before].end < m_selected)
        before = frames[before].end;
    return before;
}

QString FlameGraph::textAt(QPointF point) const {
    const std::uint32_t frame = frameAt(point);
    return frame == none
               ? QString()
               : frameTimeText(*m_stacks, frame) + "  " + shown(traces::briefName(m_stacks->name(frame))).left(400);
}

QString FlameGraph::dataText() const {
    if (!m_stacks)
        return {};
    const Stacks& all = *m_stacks;
    Table table{.columns = {{.key = "stack",
                             .cell =
                                 [&](std::size_t at) {
                                     return Cell(at == Stacks::root ? all.name(at) : join(all.pathOf(at), " / "));
                                 }}},
                .rows = allRows(all.frames.size())};
    for (std::size_t side = 0; side < all.studies.size(); ++side) {
        const std::string whose = all.studies.size() == 1 ? "" : side == 0 ? "baseline_" : "target_";
        table.columns.push_back({.key = whose + "total_us", .cell = [&, side](std::size_t at) {
                                     return Cell(all.frames[at].total[side] / 1000);
                                 }});
        table.columns.push_back({.key = whose + "own_us",
                                 .cell = [&, side](std::size_t at) { return Cell(all.frames[at].own[side] / 1000); }});
    }
    return QString::fromStdString(tsvText(table));
}

bool FlameGraph::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        chooseColours();
    if (event->type() != QEvent::ToolTip)
        return Plot::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    showBoxToolTip(*this, *help, textAt(help->pos()));
    return true;
}

void FlameGraph::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (m_stacks && key >= Qt::Key_Left && key <= Qt::Key_Down)
        choose(neighbour(key));
    else if (m_selected != none && (key == Qt::Key_Return || key == Qt::Key_Enter))
        zoomTo(m_selected);
    else
        Plot::keyPressEvent(event);
}

void FlameGraph::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier))
        return Plot::wheelEvent(event);
    m_scroll->setValue(m_scroll->value() - event->angleDelta().y() * rowHeight() / 40);
}

void FlameGraph::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && area().contains(event->pos()))
        m_drag = {event->position(), m_view, m_scroll->value()};
}

void FlameGraph::mouseMoveEvent(QMouseEvent* event) {
    if (!m_drag)
        return emit hovered(textAt(event->position()));
    if (!m_drag->moveTo(event->position()))
        return;
    m_scroll->setValue(m_drag->scrolledAt(event->position()));
    setView(m_drag->viewAt(event->position(), area().width()));
}

void FlameGraph::mouseReleaseEvent(QMouseEvent*) {
    if (const std::optional<LaneDrag> drag = std::exchange(m_drag, {}); drag && !drag->hasMoved)
        choose(frameAt(drag->from));
}

void FlameGraph::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::uint32_t frame = frameAt(event->position());
    frame == none ? fit() : zoomTo(frame);
}

} // namespace ts::gui
