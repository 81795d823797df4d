#include "app/gui/curveplots/RunLegend.h"

#include "app/gui/curveplots/RunLook.h"

#include <QMouseEvent>

#include <fmt/format.h>

#include <map>

namespace ts::gui {
namespace {

constexpr int legendMargin = 6;
/// Between the value of one column and the line of the next.
constexpr int legendGap = 24;
constexpr int mostLegendRows = 6;

} // namespace

QString evenNumber(double value) {
    if (!std::isfinite(value))
        return shortNumber(value);
    const double size = std::abs(value);
    return value == 0 || (size >= 999.95 && size < 1e7) ? groupedNumber(std::llround(value))
           : size < 0.01                                ? QString::number(value, 'e', 3)
                                                        : QString::fromStdString(fmt::format("{:#.4g}", value));
}

RunLegend::RunLegend(CurveView& view) : m_view(view) {
    setMouseTracking(true);
    setAccessibleName(tr("The runs"));
    connect(&view, &CurveView::changed, this, qOverload<>(&QWidget::update));
}

void RunLegend::setRuns(DrawingPtr drawing, logs::ShortLabels labels) {
    m_drawing = std::move(drawing);
    m_labels = std::move(labels);
    std::map<std::size_t, std::size_t> colours;
    for (const Drawing::Pane& pane : m_drawing->panes)
        for (const Drawing::Trace& trace : pane.traces)
            colours[trace.curve.run] = trace.colour;
    m_entries.clear();
    for (const auto& [run, colour] : colours)
        m_entries.push_back({run, colour});
    arrange();
}

LegendEntry RunLegend::legendEntryOf(std::size_t entry) const {
    const std::size_t place = m_entries[entry].colour;
    return {Mark::Line, labelOf(entry), &Ink::text, curveColour(place, Ink(palette())), curveDashes(place)};
}

void RunLegend::arrange() {
    if (m_entries.empty())
        return;
    const QFontMetrics small(smallerFont(font()));
    int widest = 0;
    for (std::size_t entry = 0; entry < m_entries.size(); ++entry)
        widest =
            std::max(widest, legendEntryOf(entry).markWidth(small.height()) + small.horizontalAdvance(labelOf(entry)));
    const int room = std::max(width() - 2 * legendMargin, 1);
    m_columnWidth = std::min(widest + 10 + valueWidth() + legendGap, room);
    m_rows = std::min(static_cast<int>(divideUp(std::ssize(m_entries), room / m_columnWidth)), mostLegendRows);
    m_columns = std::min(static_cast<int>(divideUp(std::ssize(m_entries), m_rows)), room / m_columnWidth);
    setFixedHeight((m_rows + 1) * rowHeight() + 6);
    update();
}

std::size_t RunLegend::count() const {
    const auto cells = static_cast<std::size_t>(m_rows) * m_columns;
    return m_entries.size() <= cells ? m_entries.size() : cells - 1;
}

QRect RunLegend::boxOf(std::size_t entry) const {
    const auto at = static_cast<int>(entry);
    return {legendMargin + at / m_rows * m_columnWidth, (at % m_rows + 1) * rowHeight() + 1, m_columnWidth,
            rowHeight()};
}

const Drawing::Pane& RunLegend::activePane() const {
    return m_drawing->panes[m_view.activePane() < m_drawing->panes.size() ? m_view.activePane() : 0];
}

QString RunLegend::heading() const {
    const Drawing::Pane& pane = activePane();
    const QString name = shown(pane.traces.front().curve.series->name);
    const QString what = pane.traces.front().smoothed ? tr("smoothed %1").arg(name) : name;
    const std::optional<double>& cursor = m_view.on(pane.axis).cursor;
    return cursor ? tr("%1 at %2 %3").arg(what, pane.xLabel(), shortNumber(*cursor, 8)) : tr("last %1").arg(what);
}

QString RunLegend::valueOf(std::size_t entry) const {
    const Drawing::Pane& pane = activePane();
    const std::optional<double>& cursor = m_view.on(pane.axis).cursor;
    for (const Drawing::Trace& trace : pane.traces) {
        const Line& line = trace.smoothed ? *trace.smoothed : trace.line;
        if (trace.curve.run != m_entries[entry].run || trace.curve.variant > 0 || line.y().empty())
            continue;
        if (const std::optional<std::size_t> point = cursor ? line.nearest(*cursor) : line.y().size() - 1)
            return evenNumber(line.y()[*point]);
    }
    return "–";
}

void RunLegend::paint(Canvas& canvas) {
    if (m_entries.empty())
        return;
    QPainter& painter = canvas.painter();
    const Ink ink(palette());
    painter.setFont(smallerFont(font()));
    const QFontMetrics small = painter.fontMetrics();
    const int room = width() - 2 * legendMargin - 8;
    const QString runs = m_labels.pattern.empty()
                             ? tr("%1 runs").arg(m_entries.size())
                             : tr("%1 runs of %2").arg(m_entries.size()).arg(shown(m_labels.pattern));
    const bool pools = std::ranges::any_of(m_drawing->panes, [this](const Drawing::Pane& pane) {
        return m_drawing->pools(pane, m_view.on(pane.axis).zoom);
    });
    const QString rest =
        small.elidedText(tr(", with the %1.").arg(heading()) +
                             (pools ? tr(" A noisy run is its local mean, over its pale range.") : QString()),
                         Qt::ElideMiddle, room * 2 / 3);
    painter.setPen(ink.faint);
    painter.drawText(QRect(legendMargin + 4, 0, room, rowHeight()), Qt::AlignVCenter | Qt::TextSingleLine,
                     small.elidedText(runs, Qt::ElideMiddle, room - small.horizontalAdvance(rest)) + rest);

    const QMargins inside(4, 0, legendGap - 4, 0);
    for (std::size_t first = 0; first < count(); first += m_rows) {
        std::vector<LegendEntry> column;
        for (std::size_t entry = first; entry < std::min(first + m_rows, count()); ++entry)
            column.push_back(legendEntryOf(entry));
        const QRect box = boxOf(first).united(boxOf(first + column.size() - 1)).marginsRemoved(inside);
        canvas.drawLegend(column, box.adjusted(0, 0, -valueWidth(), 0), static_cast<int>(column.size()), ink);
    }
    int spare = valueWidth(); // short values move up to their labels
    for (std::size_t entry = 0; entry < count(); ++entry)
        spare = std::min(spare, valueWidth() - small.horizontalAdvance(valueOf(entry)));
    for (std::size_t entry = 0; entry < count(); ++entry) {
        const QString value = valueOf(entry);
        const QRect box = boxOf(entry).adjusted(0, 0, -spare, 0);
        painter.setPen(value == "NaN" || value.endsWith("Inf") ? ink.bad : ink.faint);
        painter.drawText(box.marginsRemoved(inside), Qt::AlignRight | Qt::AlignVCenter, value);
        painter.setPen(ink.text);
        if (m_view.lifted() == m_entries[entry].run)
            painter.drawRect(box.adjusted(0, 0, 8 - legendGap, -1));
    }
    if (count() < m_entries.size())
        painter.drawText(boxOf(count()).marginsRemoved(inside), Qt::AlignVCenter,
                         tr("and %1 more in the list").arg(m_entries.size() - count()));
}

std::optional<std::size_t> RunLegend::runAt(QPoint pixel) const {
    for (std::size_t entry = 0; entry < count(); ++entry)
        if (boxOf(entry).contains(pixel))
            return m_entries[entry].run;
    return std::nullopt;
}

void RunLegend::mouseMoveEvent(QMouseEvent* event) {
    m_view.hover(runAt(event->pos()));
}

void RunLegend::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<std::size_t> run = runAt(event->pos()); event->button() == Qt::LeftButton)
        m_view.pin(run == m_view.pinned() ? std::nullopt : run);
}

} // namespace ts::gui
