#include "app/gui/plots/Plot.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QWheelEvent>

namespace ts::gui {

Plot::Plot(QWidget* parent) : Drawable(parent) {
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Plot::setTitle(const QString& title, Pen pen) {
    m_title = title;
    m_titlePen = pen;
    setAccessibleName(title);
    update();
}

void Plot::setLegend(std::vector<LegendEntry> legend) {
    m_legend = std::move(legend);
    update();
}

void Plot::setNote(const QString& note) {
    m_note = note;
    update();
}

void Plot::setStale(bool stale) {
    if (stale && !m_stale)
        m_dimDelay.start(150, this);
    m_stale = stale;
    update();
}

void Plot::setTickDigits(int digits) {
    m_tickDigits = digits;
    update();
}

void Plot::setAxisLabels(const QString& x, const QString& y) {
    m_x.label = x;
    m_y.label = y;
    update();
}

void Plot::setNames(Qt::Orientation axis, QStringList names) {
    m_names[axis == Qt::Vertical ? 1 : 0] = std::move(names);
    update();
}

void Plot::setBare(Qt::Orientations axes) {
    m_bare = axes;
    update();
}

void Plot::setMargins(const std::optional<QMargins>& margins) {
    m_margins = margins;
    update();
}

void Plot::setLegendRows(int rows) {
    m_legendRows = rows;
    update();
}

QMargins Plot::ownMargins() const {
    const QFontMetrics small(smallFont());
    const int left = small.horizontalAdvance('0') * m_tickDigits + (m_y.label.isEmpty() ? 0 : small.height()) + 11;
    const int bottom = small.height() * (m_x.label.isEmpty() ? 1 : 2) + 8;
    return {m_bare & Qt::Vertical ? 6 : left, lineHeight() + 8 + m_legendRows * small.height(), 10,
            m_bare & Qt::Horizontal ? 5 : bottom};
}

QRect Plot::area() const {
    const QRect inner = rect().marginsRemoved(m_margins ? *m_margins : ownMargins());
    return {inner.topLeft(), inner.size().expandedTo({1, 1})};
}

QPointF Plot::toPixel(double x, double y) const {
    const QRectF box = area();
    const double down = m_y.inverted ? m_y.fractionOf(y) : 1 - m_y.fractionOf(y);
    // Far-off points are pulled in, as the painter's coordinates are limited.
    return {box.left() + std::clamp(m_x.fractionOf(x), -8.0, 9.0) * box.width(),
            box.top() + std::clamp(down, -8.0, 9.0) * box.height()};
}

QPointF Plot::toData(QPointF pixel) const {
    const QRectF box = area();
    const double down = (pixel.y() - box.top()) / box.height();
    return {m_x.valueAt((pixel.x() - box.left()) / box.width()), m_y.valueAt(m_y.inverted ? down : 1 - down)};
}

QSize Plot::minimumSizeHint() const {
    return {lineHeight() * 9, lineHeight() * 7};
}

std::vector<Tick> Plot::ticksAlong(Qt::Orientation axis) const {
    const bool isUp = axis == Qt::Vertical;
    const Axis& own = isUp ? m_y : m_x;
    const QStringList& all = names(axis);
    const int pixels = isUp ? area().height() : area().width();
    if (all.isEmpty() || own.scale != Axis::Scale::Cells)
        return own.ticks(isUp ? pixels * 2 / (lineHeight() * 5) : pixels / (lineHeight() * 4));
    std::vector<Tick> ticks;
    const auto step = static_cast<qsizetype>(
        std::ceil(own.range.length() * (isUp ? QFontMetrics(smallFont()).height() - 2 : 8) / pixels));
    for (auto cell = static_cast<qsizetype>(own.range.low) / step * step;
         cell < all.size() && static_cast<double>(cell) < own.range.high; cell += step)
        if (own.range.contains(static_cast<double>(cell) + 0.5))
            ticks.push_back({static_cast<double>(cell) + 0.5, all[cell]});
    return ticks;
}

Frame Plot::frame() const {
    Frame made{.bounds = rect(), .area = area(), .hasGrid = hasGrid()};
    if (!m_note.isEmpty())
        return made;
    const QFontMetrics small(smallFont());
    const QRect& box = made.area;
    made.tickRoom = std::min(small.horizontalAdvance('0') * m_tickDigits + 2,
                             box.left() - 7 - (m_y.label.isEmpty() ? 0 : small.height()));
    made.across = {
        spaced(m_x, ticksAlong(Qt::Horizontal), box.width(),
               [&](const QString& label) { return small.horizontalAdvance(label) + 7; }),
        small.elidedText(m_x.label, Qt::ElideMiddle, 2 * std::min(box.center().x(), width() - box.center().x()))};
    made.up = {
        spaced(m_y, ticksAlong(Qt::Vertical), box.height(), [&](const QString&) { return small.height() - 4; }),
        small.elidedText(m_y.label, Qt::ElideMiddle, 2 * std::min(box.center().y(), height() - box.center().y()))};
    for (Tick& tick : made.up.ticks)
        tick.label = small.elidedText(tick.label, m_y.scale == Axis::Scale::Cells ? Qt::ElideMiddle : Qt::ElideNone,
                                      made.tickRoom + 1);
    for (const auto& [axis, ruler] : {std::pair(Qt::Horizontal, &made.across), {Qt::Vertical, &made.up}}) {
        if (!(m_bare & axis))
            continue;
        ruler->label.clear();
        for (Tick& tick : ruler->ticks)
            tick.label.clear();
    }
    return made;
}

void Plot::paint(Canvas& canvas) {
    QPainter& painter = canvas.painter();
    const Ink ink(palette());
    painter.fillRect(rect(), ink.paper);
    painter.setFont(smallFont());
    Frame around = frame();
    if (hasFocus() && painter.device() == this)
        around.border = QPen(palette().color(QPalette::Highlight), 2);
    else
        around.border = QPen(blend(ink.text, ink.paper, 0.65), 1,
                             !hasBorder()       ? Qt::NoPen
                             : m_note.isEmpty() ? Qt::SolidLine
                                                : Qt::DashLine);
    around.paintData = [&](QPainter& inner) {
        if (m_note.isEmpty())
            return paintData(inner, ink);
        inner.setFont(font());
        inner.setPen(ink.faint);
        inner.drawText(around.area.adjusted(8, 0, -8, 0), Qt::AlignCenter | Qt::TextWordWrap, m_note);
    };
    canvas.drawFrame(around, ink);
    if (m_note.isEmpty())
        paintOverlay(canvas, ink);
    paintHeading(canvas, ink);
    if (m_stale && !m_dimDelay.isActive() && m_note.isEmpty())
        painter.fillRect(around.area, QColor(ink.paper.red(), ink.paper.green(), ink.paper.blue(), 170));
}

void Plot::paintHeading(Canvas& canvas, const Ink& ink) {
    QPainter& painter = canvas.painter();
    const QRect box = area();
    const QFontMetrics small(smallFont());
    int total = 0;
    int widest = 0;
    for (const LegendEntry& entry : m_legend) {
        const int own = entry.markWidth(small.height()) + small.horizontalAdvance(entry.text) + 10;
        total += own;
        widest = std::max(widest, own);
    }
    QFont bold = font();
    bold.setBold(true);
    painter.setFont(bold);
    painter.setPen(ink.*m_titlePen);
    const int titleWidth = painter.fontMetrics().horizontalAdvance(m_title) + 2;
    const int beforeLegend = box.right() - (m_legendRows > 0 ? 0 : total) - titleWidth;
    const int left = std::clamp(beforeLegend >= m_titleIndent ? beforeLegend : width() - 4 - titleWidth, m_titleIndent,
                                std::max(box.left(), m_titleIndent));
    const QRect line(left, 3, width() - left - 2, lineHeight());
    painter.drawText(line, Qt::AlignLeft | Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(m_title, Qt::ElideMiddle, line.width()));
    if (!m_note.isEmpty() || m_legend.empty())
        return;
    painter.setFont(smallFont());
    const auto count = static_cast<int>(m_legend.size());
    if (m_legendRows > 0)
        canvas.drawLegend(
            m_legend,
            {box.left(), box.top() - 4 - m_legendRows * small.height(),
             std::min(box.width() + 8,
                      m_legendRows == 1 ? total : widest * static_cast<int>(divideUp(count, m_legendRows))),
             m_legendRows * small.height()},
            m_legendRows, ink);
    else if (left + titleWidth + total <= box.right() + 2)
        canvas.drawLegend(m_legend, {box.right() + 8 - total, line.top(), total, line.height()}, 1, ink);
    else
        canvas.drawLegend(m_legend, {box.right() - widest - 1, box.top() + 2, widest, small.height() * count}, count,
                          ink);
}

void Plot::resizeEvent(QResizeEvent*) {
    emit resized();
}

void Plot::wheelEvent(QWheelEvent* event) {
    if (m_note.isEmpty() && area().contains(event->position().toPoint()))
        zoomAbout(toData(event->position()), std::pow(1.4, -event->angleDelta().y() / 120.0));
}

void Plot::timerEvent(QTimerEvent*) {
    m_dimDelay.stop();
    update();
}

} // namespace ts::gui
