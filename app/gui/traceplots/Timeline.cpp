// A timeline's view, selection and input. TimelinePainting.cpp draws it.
#include "app/gui/traceplots/Timeline.h"

#include "app/gui/traceplots/Description.h"
#include "core/tables/TextTable.h"

#include <QApplication>
#include <QWheelEvent>

namespace ts::gui {
namespace {

using namespace traces;

constexpr double shortestView = 20;
constexpr int curveLanes = 3;
constexpr std::size_t mostArrows = 40;

} // namespace

QString curveValueText(const Chart::Section& section, double value) {
    return shown(displayText(value, section.isBytes ? Look::Bytes : Look::Value));
}

Timeline::Timeline() {
    y().range = {}; // no ticks
    setMouseTracking(true);
    setLegend({{Mark::Square, tr("colour: name"), &Ink::text, QColor::fromHsl(200, 140, 170)},
               {Mark::Square, tr("several events"), &Ink::faint},
               {Mark::Line, tr("launch")}});
    m_scroll->setAccessibleName(tr("Tracks"));
    connect(m_scroll, &QScrollBar::valueChanged, this, qOverload<>(&QWidget::update));
}

void Timeline::setChart(ChartPtr chart) {
    m_chart = std::move(chart);
    m_looks.clear();
    m_open.clear();
    m_highlight.reset();
    m_range.reset();
    m_drag.reset();
    if (m_chart)
        std::ranges::transform(m_chart->sections, std::back_inserter(m_open), &Chart::Section::startsOpen);
    setLimits(m_chart ? m_chart->bounds : Interval{0, 1});
    m_scroll->setValue(0);
    layOutSections();
    select(none);
    fit();
}

void Timeline::setLimits(const Interval& limits) {
    m_limits = limits;
    const TimeUnit unit = timeUnitFor(limits.length());
    m_unit = unit.nanoseconds;
    setAxisLabels(m_isLabelled ? tr("time since the trace's first event [%1]").arg(unit.name) : QString(), {});
    setView(m_view);
}

void Timeline::setLabelled(bool isLabelled) {
    m_isLabelled = isLabelled;
    setLimits(m_limits);
    layOutSections();
}

QRect Timeline::area() const {
    QRect box = Plot::area();
    box.setLeft(10);
    box.setRight(std::max(width() - m_scroll->sizeHint().width() - 5, 11));
    return box;
}

void Timeline::layOutSections() {
    m_tops = {0};
    for (std::size_t at = 0; at < m_open.size(); ++at) {
        const Chart::Section& section = m_chart->sections[at];
        const int lanes = section.curve ? curveLanes : static_cast<int>(section.lanes.size());
        m_tops.push_back(m_tops.back() + headingHeight() + (m_open[at] ? lanes * laneHeight() + 3 : 0));
    }
    const QRect box = area();
    m_scroll->setGeometry(box.right() + 3, box.top() - 1, m_scroll->sizeHint().width(), box.height() + 2);
    m_scroll->setRange(0, std::max(m_tops.back() - box.height(), 0));
    m_scroll->setPageStep(box.height());
    m_scroll->setSingleStep(laneHeight());
    m_scroll->setVisible(m_scroll->maximum() > 0);
    update();
}

void Timeline::resizeEvent(QResizeEvent* event) {
    layOutSections();
    Plot::resizeEvent(event);
}

void Timeline::setView(const Interval& view) {
    m_view = keptInside(view, m_limits);
    x().range = {m_view.low / m_unit, m_view.high / m_unit};
    update();
    emit viewChanged();
}

void Timeline::fit() {
    emit aboutToFit();
    setView(m_limits);
}

void Timeline::frame(const Interval& times) {
    const double margin = std::max(times.length() * 0.08, shortestView);
    setView({times.low - margin, times.high + margin});
    emit framed();
}

void Timeline::frameSelection(double atLeast) {
    if (m_selected == none)
        return m_range ? frame(*m_range) : fit();
    Interval times = m_chart->extentOf(m_selected);
    times.high = std::max(times.high, times.low + atLeast);
    const Interval own = times;
    for (const Work& work : m_arrows)
        times.include({m_chart->timeOf(work.launchTime), m_chart->extentOf(work.slice).high});
    const Interval before = m_view;
    frame(times);
    if (m_view == before) // a second time, the slice alone
        frame(own);
}

void Timeline::zoomAbout(QPointF about, double factor) {
    if (m_chart)
        setView(zoomed(m_view, about.x() * m_unit, factor, m_limits,
                       std::max(shortestView, std::abs(m_view.high) * 1e-12)));
}

void Timeline::zoomAtPointer(double factor) {
    const QPoint pointer = mapFromGlobal(QCursor::pos());
    area().contains(pointer) ? zoomAbout(toData(pointer), factor) : zoomBy(factor);
}

void Timeline::setRange(const std::optional<Interval>& range) {
    m_range = range;
    update();
    emit viewChanged();
}

void Timeline::select(SliceId slice) {
    m_selected = slice;
    m_arrows = slice == none ? std::vector<Work>() : workAround(*m_chart->trace, slice);
    std::erase_if(m_arrows, [](const Work& work) { return work.launch == none; });
    if (m_arrows.size() > mostArrows) // the first and the last show how far the work reaches
        m_arrows = {m_arrows.front(), m_arrows.back()};
    update();
    emit selectionChanged();
}

void Timeline::scrollTo(SliceId slice) {
    m_open[m_chart->placeOf(slice).section] = true;
    layOutSections();
    if (const QRectF box = boxOf(slice); box.top() < area().top() + headingHeight() || box.bottom() > area().bottom())
        m_scroll->setValue(m_scroll->value() + static_cast<int>(box.center().y()) - area().center().y());
}

void Timeline::reveal(SliceId slice) {
    scrollTo(slice);
    const Interval times = m_chart->extentOf(slice);
    const double length = std::clamp(m_view.length(), times.length() * 1.2, std::max(times.length() * 20, 1000.0));
    if (length != m_view.length() || !m_view.contains(times.low) || !m_view.contains(times.high))
        setView({(times.low + times.high - length) / 2, (times.low + times.high + length) / 2});
    select(slice);
}

void Timeline::setHighlight(HighlightPtr highlight) {
    m_highlight = std::move(highlight);
    update();
}

int Timeline::headingTopOf(std::size_t section) const {
    return std::clamp(area().top(), topOf(section), topOf(section + 1) - headingHeight());
}

double Timeline::pixelOf(double time) const {
    return toPixel(time / m_unit, 0).x();
}

QRectF Timeline::boxOf(SliceId slice) const {
    const auto [section, lane] = m_chart->placeOf(slice);
    const Interval times = m_chart->extentOf(slice);
    const double top = topOf(section) + (m_open[section] ? headingHeight() + static_cast<int>(lane) * laneHeight() : 0);
    return {pixelOf(times.low), top, std::max(pixelOf(times.high) - pixelOf(times.low), 1.0), laneHeight() - 1.0};
}

std::vector<Block> Timeline::visibleBlocks(const Lane& lane) const {
    return blocksOf(*m_chart->trace, lane, m_chart->nanosOf(m_view.low), m_chart->nanosOf(m_view.high),
                    std::max<Nanos>(std::llround(m_view.length() * leastWidth / area().width()), 1));
}

std::optional<Timeline::Hit> Timeline::hitAt(QPointF point) const {
    const int down = static_cast<int>(point.y()) - area().top() + m_scroll->value();
    if (!area().contains(point.toPoint()) || down < 0 || down >= m_tops.back())
        return std::nullopt;
    const std::size_t section = std::ranges::upper_bound(m_tops, down) - m_tops.begin() - 1;
    const int inside = down - m_tops[section] - headingHeight();
    Hit hit{section, point.y() < headingTopOf(section) + headingHeight()};
    const std::vector<Lane>& lanes = m_chart->sections[section].lanes;
    if (hit.isHeading || inside / laneHeight() >= std::ssize(lanes))
        return hit;
    hit.lane = &lanes[inside / laneHeight()];
    double nearest = leastWidth;
    for (const Block& block : visibleBlocks(*hit.lane)) {
        const double distance = std::max(
            {pixelOf(m_chart->timeOf(block.start)) - point.x(), point.x() - pixelOf(m_chart->timeOf(block.stop)), 0.0});
        if (distance < nearest) {
            nearest = distance;
            hit.block = block;
        }
    }
    return hit;
}

QString Timeline::textAt(QPointF point) const {
    const std::optional<Hit> hit = hitAt(point);
    if (!hit)
        return {};
    const Chart::Section& section = m_chart->sections[hit->section];
    if (hit->isHeading)
        return section.title;
    if (section.curve) {
        const auto after = std::ranges::upper_bound(section.curve->x(), timeAt(point.x())) - section.curve->x().begin();
        return after == 0 ? QString() : section.title + ": " + curveValueText(section, section.curve->y()[after - 1]);
    }
    if (!hit->block)
        return {};
    const Block& block = *hit->block;
    const QString name = shown(briefName(m_chart->trace->nameOf(hit->lane->slices[block.first]))).left(400);
    const QString time = timeText(block.stop - block.start);
    return block.end - block.first == 1
               ? time + "  " + name
               : tr("%1 events in %2, from %3").arg(groupedNumber(block.end - block.first), time, name);
}

QString Timeline::dataText() const {
    constexpr std::size_t most = 100'000;
    if (!m_chart)
        return {};
    const Trace& trace = *m_chart->trace;
    const Interval times = m_range.value_or(m_view);
    const auto column = [](const char* key, auto cell) { return Column{.key = key, .cell = cell}; };
    Table table{
        .columns = {
            column("name", [&](std::size_t id) { return Cell(trace.nameOf(id)); }),
            column("kind", [&](std::size_t id) { return Cell(nameOf(trace.slices[id].kind)); }),
            column(
                "track",
                [&](std::size_t id) { return Cell(trackTitle(trace.tracks[trace.slices[id].track]).toStdString()); }),
            column("start_us", [&](std::size_t id) { return Cell(micros(trace.slices[id].start - trace.origin)); }),
            column("duration_us", [&](std::size_t id) { return Cell(micros(trace.slices[id].duration)); })}};
    for (SliceId id = 0; id < trace.slices.size(); ++id)
        if (times.contains(m_chart->timeOf(trace.slices[id].start)))
            table.rows.push_back(id);
    const std::size_t left = table.rows.size() - std::min(most, table.rows.size());
    table.rows.resize(table.rows.size() - left);
    return QString::fromStdString(tsvText(table)) + (left == 0 ? QString() : tr("%1 more events: zoom in\n").arg(left));
}

bool Timeline::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return Plot::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    showBoxToolTip(*this, *help, textAt(help->pos()));
    return true;
}

void Timeline::keyPressEvent(QKeyEvent* event) {
    event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter ? emit activated() : Plot::keyPressEvent(event);
}

void Timeline::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (event->modifiers().testFlag(Qt::ControlModifier))
        return Plot::wheelEvent(event);
    const bool isSideways = event->modifiers().testFlag(Qt::ShiftModifier);
    panBy(-0.1 * (notches.x() + (isSideways ? notches.y() : 0)));
    m_scroll->setValue(m_scroll->value() - (isSideways ? 0 : qRound(notches.y() * 3 * laneHeight())));
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<Hit> hit = hitAt(event->position());
        hit && hit->block && event->button() == Qt::RightButton)
        select(hit->lane->slices[hit->block->first]);
    if (m_chart && event->button() == Qt::LeftButton && area().contains(event->pos()))
        m_drag = {{event->position(), m_view, m_scroll->value()}, event->modifiers().testFlag(Qt::ShiftModifier)};
}

void Timeline::mouseMoveEvent(QMouseEvent* event) {
    if (!m_drag)
        return emit hovered(textAt(event->position()));
    if (!m_drag->moveTo(event->position()))
        return;
    if (m_drag->selects) {
        const double from = timeAt(m_drag->from.x());
        const double to = std::clamp(timeAt(event->position().x()), m_view.low, m_view.high);
        return setRange(Interval{std::min(from, to), std::max(from, to)});
    }
    m_scroll->setValue(m_drag->scrolledAt(event->position()));
    setView(m_drag->viewAt(event->position(), area().width()));
}

void Timeline::mouseReleaseEvent(QMouseEvent*) {
    const std::optional<Drag> drag = std::exchange(m_drag, {});
    if (drag && drag->hasMoved && drag->selects)
        emit rangeChosen();
    if (!drag || drag->hasMoved)
        return;
    const std::optional<Hit> hit = hitAt(drag->from);
    if (hit && hit->isHeading) {
        m_open[hit->section].flip();
        return layOutSections();
    }
    if (!hit || !hit->block)
        return select(none);
    // Of a block, the longest slice is the likeliest to be meant.
    const std::span members(hit->lane->slices.begin() + hit->block->first, hit->lane->slices.begin() + hit->block->end);
    select(std::ranges::max(members, {}, [this](SliceId id) { return m_chart->trace->slices[id].duration; }));
}

void Timeline::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<Hit> hit = hitAt(event->position());
    if (hit && hit->block && hit->lane->group == Group::Modules && hit->block->end == hit->block->first + 1) {
        select(hit->lane->slices[hit->block->first]);
        return emit activated();
    }
    hit && hit->block ? frame({m_chart->timeOf(hit->block->start), m_chart->timeOf(hit->block->stop)})
                      : mousePressEvent(event);
}

} // namespace ts::gui
