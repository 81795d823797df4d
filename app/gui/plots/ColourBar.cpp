#include "app/gui/plots/ColourBar.h"

#include "app/gui/plots/Plot.h"

#include <QPainter>

namespace ts::gui {

ColourBar::ColourBar(QWidget* parent) : QWidget(parent) {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ColourBar::setScale(std::optional<ColourScale> scale, const QString& caption, int left) {
    m_scale = scale;
    m_caption = caption;
    m_left = left;
    update();
}

QSize ColourBar::sizeHint() const {
    return {100, fontMetrics().height() * 8 / 3 + 2};
}

void ColourBar::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const Ink ink(palette());
    painter.fillRect(rect(), ink.paper);
    painter.setFont(smallerFont(font()));
    painter.setPen(ink.faint);
    const QFontMetrics small = painter.fontMetrics();
    QRectF bar(m_left, 1, width() - m_left - 10, std::round(small.height() * 0.7));
    const QRectF captionLine(m_left, bar.bottom() + 3 + small.height(), bar.width(), small.height());
    painter.drawText(captionLine, Qt::AlignCenter,
                     small.elidedText(m_caption, Qt::ElideMiddle, static_cast<int>(bar.width())));
    if (!m_scale)
        return;

    const Colourer colourer(*m_scale);
    if (m_scale->log && m_scale->marksZero) {
        const QRectF swatch(bar.left(), bar.top(), small.height(), bar.height());
        painter.fillRect(swatch, QColor(ColourScale::zeroColour));
        painter.drawText(QRectF(swatch.left(), bar.bottom() + 3, swatch.width(), small.height()), Qt::AlignCenter, "0");
        bar.setLeft(swatch.right() + small.height());
    }
    const double leftmost = bar.left() - 6;
    for (const bool high : {false, true}) {
        if (!(high ? m_scale->clipsHigh : m_scale->clipsLow))
            continue;
        const double tip = high ? bar.right() : bar.left();
        const double base = tip + (high ? -bar.height() : bar.height());
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setBrush(QColor(colourer.atFraction(high ? 1 : 0)));
        painter.drawPolygon(QPolygonF({{tip, bar.center().y()}, {base, bar.top()}, {base, bar.bottom()}}));
        painter.restore();
        high ? bar.setRight(base - 2) : bar.setLeft(base + 2);
    }
    QImage ramp(255, 1, QImage::Format_RGB32);
    for (int i = 0; i < ramp.width(); ++i)
        ramp.setPixel(i, 0, colourer.atFraction(i / 254.0));
    painter.fillRect(bar.adjusted(-1, -1, 1, 1), blend(ink.text, ink.paper, 0.65));
    painter.drawImage(bar, ramp);

    Axis axis = m_scale->axis();
    if (m_scale->log && m_exponentTicks)
        axis = {.range = {std::log10(axis.range.low), std::log10(axis.range.high)}, .scale = Axis::Scale::Exponents};
    double taken = leftmost - 100;
    for (const Tick& tick : axis.ticks(static_cast<int>(bar.width()) / (small.height() * 5))) {
        const double at = std::floor(bar.left() + axis.fractionOf(tick.value) * (bar.width() - 1));
        const double length = small.horizontalAdvance(tick.label);
        const double start = std::clamp(at - length / 2, leftmost, std::max(leftmost, width() - length - 1));
        painter.fillRect(QRectF(at, bar.bottom(), 1, 3), ink.faint);
        if (start > taken + 6) {
            painter.drawText(QPointF(start, bar.bottom() + 3 + small.ascent()), tick.label);
            taken = start + length;
        }
    }
}

} // namespace ts::gui
