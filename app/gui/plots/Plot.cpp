#include "app/gui/plots/Plot.h"

#include "app/gui/plots/ColourScale.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QWheelEvent>

namespace ts::gui {

void drawMark(QPainter& painter, Mark mark, QPointF centre, double size, const QColor& colour) {
    const double half = size / 2;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(centre);
    painter.setBrush(Qt::NoBrush);
    switch (mark) {
    case Mark::Line:
    case Mark::DashedLine:
        painter.setPen(QPen(colour, 1.6, mark == Mark::Line ? Qt::SolidLine : Qt::DotLine));
        painter.drawLine(QLineF(-half, 0, half, 0));
        break;
    case Mark::Rule:
        painter.setPen(QPen(colour, 1, Qt::DashLine));
        painter.drawLine(QLineF(0, -half - 1, 0, half + 1));
        break;
    case Mark::Diamond:
        painter.setPen(QPen(colour, 1.3));
        painter.drawPolygon(QPolygonF({{0, -half}, {half, 0}, {0, half}, {-half, 0}}));
        break;
    case Mark::Square: painter.fillRect(QRectF(-half, -half, size, size), colour); break;
    case Mark::LeftOut: painter.fillRect(QRectF(-half, -half, size, size), QColor(ColourScale::leftOutColour)); break;
    case Mark::Nan:
        for (const QPen& pen : {QPen(Qt::black, 3.6), QPen(QColor(ColourScale::nanColour), 2)}) {
            painter.setPen(pen);
            painter.drawLines(
                QList{QLineF(1 - half, 1 - half, half - 1, half - 1), QLineF(1 - half, half - 1, half - 1, 1 - half)});
        }
        break;
    case Mark::PositiveInf:
    case Mark::NegativeInf: {
        const double tip = mark == Mark::PositiveInf ? -half : half;
        painter.setPen(QPen(Qt::black, 0.8));
        painter.setBrush(
            QColor(mark == Mark::PositiveInf ? ColourScale::positiveInfColour : ColourScale::negativeInfColour));
        painter.drawPolygon(QPolygonF({{0, tip}, {half, -tip}, {-half, -tip}}));
        break;
    }
    case Mark::Ring:
        for (const QPen& pen : {QPen(Qt::white, 3.2), QPen(Qt::black, 1.4)}) {
            painter.setPen(pen);
            painter.drawEllipse(QPointF(), half, half);
        }
        break;
    }
    painter.restore();
}

std::vector<LegendEntry> nonFiniteLegend(const Stats& stats, const QString& suffix) {
    std::vector<LegendEntry> entries;
    const auto add = [&](Mark mark, Index count, const char* name) {
        if (count > 0)
            entries.push_back({mark, name + suffix + ": " + groupedNumber(count)});
    };
    add(Mark::Nan, stats.nan, "NaN");
    add(Mark::PositiveInf, stats.positiveInf, "+Inf");
    add(Mark::NegativeInf, stats.negativeInf, "-Inf");
    add(Mark::Nan, stats.leftOutOnOneSide, "one mask only");
    if (stats.leftOut > 0 && suffix.isEmpty())
        entries.push_back({Mark::LeftOut, "left out: " + groupedNumber(stats.leftOut)});
    return entries;
}

Plot::Plot(QWidget* parent) : QWidget(parent) {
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

QFont smallerFont(QFont font) {
    if (font.pointSizeF() > 0)
        font.setPointSizeF(font.pointSizeF() * 0.89);
    return font;
}

QRect Plot::area() const {
    const QFontMetrics small(smallFont());
    const int left = small.horizontalAdvance('0') * m_tickDigits + (m_y.label.isEmpty() ? 0 : small.height()) + 9;
    const int bottom = small.height() * (m_x.label.isEmpty() ? 1 : 2) + 6;
    const QRect inner =
        rect().marginsRemoved({left, lineHeight() + 8 + (hasLegendLine() ? small.height() : 0), 10, bottom});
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

QImage Plot::picture() {
    const QScopedValueRollback capturing(m_capturing, true);
    const QSize below = m_companion && m_companion->isVisibleTo(window()) ? m_companion->size() : QSize(0, 0);
    const QSize whole(std::max(width(), below.width()), height() + below.height());
    QImage image(whole * devicePixelRatio(), QImage::Format_RGB32);
    image.setDevicePixelRatio(devicePixelRatio());
    image.fill(Ink(palette()).paper);
    render(&image, {(whole.width() - width()) / 2, 0});
    if (!below.isEmpty())
        m_companion->render(&image, {0, height()});
    return image;
}

QSize Plot::minimumSizeHint() const {
    return {lineHeight() * 9, lineHeight() * 7};
}

std::vector<Tick> Plot::yTicks() const {
    return m_y.ticks(area().height() / (lineHeight() * 3));
}

void Plot::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const Ink ink(palette());
    const QRect box = area();
    painter.fillRect(rect(), ink.paper);
    painter.setFont(smallFont());
    if (m_note.isEmpty()) {
        const std::vector<Tick> across = m_x.ticks(box.width() / (lineHeight() * 4));
        const std::vector<Tick> down = yTicks();
        paintAxes(painter, ink, across, down);
        painter.save();
        painter.setClipRect(box);
        paintData(painter, ink);
        painter.restore();
    } else {
        painter.setFont(font());
        painter.setPen(ink.faint);
        painter.drawText(box.adjusted(8, 0, -8, 0), Qt::AlignCenter | Qt::TextWordWrap, m_note);
    }
    const bool focused = hasFocus() && !m_capturing;
    painter.setPen(QPen(focused ? palette().color(QPalette::Highlight) : blend(ink.text, ink.paper, 0.65),
                        focused ? 2 : 1, m_note.isEmpty() ? Qt::SolidLine : Qt::DashLine, Qt::SquareCap,
                        Qt::MiterJoin));
    painter.setBrush(Qt::NoBrush);
    const double out = focused ? 1 : 0.5;
    painter.drawRect(QRectF(box).adjusted(-out, -out, out, out));
    if (m_note.isEmpty())
        paintOverlay(painter, ink);
    paintHeading(painter, ink);
    if (m_stale && !m_dimDelay.isActive() && m_note.isEmpty())
        painter.fillRect(box, QColor(ink.paper.red(), ink.paper.green(), ink.paper.blue(), 170));
}

void Plot::paintHeading(QPainter& painter, const Ink& ink) {
    const QRect box = area();
    const QFontMetrics small(smallFont());
    const int markRoom = small.height() + 1;
    int total = 0;
    int widest = 0;
    for (const LegendEntry& entry : m_legend) {
        total += markRoom + small.horizontalAdvance(entry.text) + 8;
        widest = std::max(widest, markRoom + small.horizontalAdvance(entry.text));
    }
    QFont bold = font();
    bold.setBold(true);
    painter.setFont(bold);
    painter.setPen(ink.*m_titlePen);
    const int titleWidth = painter.fontMetrics().horizontalAdvance(m_title);
    const int beforeLegend = box.right() - (hasLegendLine() ? 0 : total) - titleWidth;
    const int left =
        std::clamp(beforeLegend >= 4 ? beforeLegend : width() - 4 - titleWidth, 4, std::max(box.left(), 4));
    const QRect line(left, 3, width() - left - 2, lineHeight());
    painter.drawText(line, Qt::AlignLeft | Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(m_title, Qt::ElideMiddle, line.width()));
    if (!m_note.isEmpty() || m_legend.empty())
        return;

    painter.setFont(smallFont());
    const bool inLine = hasLegendLine() || left + titleWidth + total <= box.right();
    QPoint at = hasLegendLine()
                    ? QPoint(std::clamp(width() + 6 - total, 2, box.left()), line.bottom() + 2 + small.height() / 2)
                : inLine ? QPoint(box.right() + 9 - total, line.center().y())
                         : QPoint(box.right() - widest - 4, box.top() + 3 + small.height() / 2);
    if (!inLine)
        painter.fillRect(
            QRect(at.x() - 3, box.top() + 2, widest + 6, small.height() * static_cast<int>(m_legend.size()) + 2),
            QColor(ink.paper.red(), ink.paper.green(), ink.paper.blue(), 215));
    painter.setPen(ink.text);
    for (const LegendEntry& entry : m_legend) {
        const int textWidth = small.horizontalAdvance(entry.text);
        drawMark(painter, entry.mark, QPointF(at.x() + markRoom * 0.4, at.y() + 0.5), small.height() * 0.66,
                 entry.colour.isValid() ? entry.colour : ink.*entry.pen);
        painter.drawText(QRect(at.x() + markRoom, at.y() - small.height() / 2, textWidth + 2, small.height()),
                         Qt::AlignVCenter, entry.text);
        at += inLine ? QPoint(markRoom + textWidth + 8, 0) : QPoint(0, small.height());
    }
}

void Plot::paintAxes(QPainter& painter, const Ink& ink, const std::vector<Tick>& across,
                     const std::vector<Tick>& down) {
    const QRectF box = area();
    const QFontMetrics small = painter.fontMetrics();
    double taken = -infinity;
    for (const Tick& tick : across) {
        const double at = std::min(std::floor(toPixel(tick.value, m_y.range.low).x()), box.right() - 1);
        painter.fillRect(QRectF(at, box.top(), hasGrid() ? 1 : 0, box.height()), ink.grid);
        painter.fillRect(QRectF(at, box.bottom(), 1, 4), ink.faint);
        const double length = small.horizontalAdvance(tick.label);
        const double start = std::min(at - length / 2, width() - length - 1);
        if (start < taken + 6)
            continue;
        taken = start + length;
        painter.setPen(ink.faint);
        painter.drawText(QPointF(start, box.bottom() + 4 + small.ascent()), tick.label);
    }
    const double labelRoom = m_y.label.isEmpty() ? 0 : small.height();
    for (const Tick& tick : down) {
        const double at = std::min(std::floor(toPixel(m_x.range.low, tick.value).y()), box.bottom() - 1);
        painter.fillRect(QRectF(box.left(), at, box.width(), hasGrid() ? 1 : 0), ink.grid);
        painter.fillRect(QRectF(box.left() - 4, at, 4, 1), ink.faint);
        painter.setPen(ink.faint);
        const QRectF place(labelRoom, at - small.height() / 2.0, box.left() - 5 - labelRoom, small.height());
        painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter,
                         small.elidedText(tick.label, Qt::ElideMiddle, static_cast<int>(place.width()) + 2));
    }
    painter.setPen(ink.faint);
    const int reach = static_cast<int>(std::min(box.center().x(), width() - box.center().x()));
    painter.drawText(QRectF(box.center().x() - reach, box.bottom() + 4 + small.height(), 2 * reach, small.height()),
                     Qt::AlignCenter, small.elidedText(m_x.label, Qt::ElideMiddle, 2 * reach));
    painter.save();
    painter.translate(std::max(box.left() - 8 - labelRoom - small.horizontalAdvance('0') * m_tickDigits, 1.0),
                      box.center().y());
    painter.rotate(-90);
    painter.drawText(QRectF(-height() / 2.0, 0, height(), small.height()), Qt::AlignCenter, m_y.label);
    painter.restore();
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
