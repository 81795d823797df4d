#include "app/gui/plots/ColourBar.h"

#include "app/gui/plots/Plot.h"

#include <QPainter>

namespace ts::gui {

ColourBar::ColourBar(QWidget* parent) : Drawable(parent) {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ColourBar::setScale(std::optional<ColourScale> scale, const QString& caption, int left) {
    m_scale = scale;
    m_caption = caption;
    m_left = left;
    update();
}

QSize ColourBar::sizeHint() const {
    return {100, fontMetrics().height() * 8 / 3 + 4};
}

void ColourBar::paint(Canvas& canvas) {
    QPainter& painter = canvas.painter();
    const Ink ink(palette());
    painter.fillRect(rect(), ink.paper);
    painter.setFont(smallerFont(font()));
    painter.setPen(ink.faint);
    const QFontMetrics small = painter.fontMetrics();
    QRect bar(m_left, 2, width() - m_left - 10, small.height() * 2 / 3);
    const int overhang = std::max(small.horizontalAdvance(m_caption) - bar.width(), 0);
    const QRect captionLine(std::max(m_left - overhang, 2), bar.bottom() + 5 + small.height(),
                            std::min(bar.width() + overhang + 2, width() - 4), small.height());
    painter.drawText(captionLine, Qt::AlignCenter, small.elidedText(m_caption, Qt::ElideMiddle, captionLine.width()));
    if (!m_scale)
        return;
    const Colourer colourer(*m_scale);
    if (m_scale->log && m_scale->marksZero) {
        const QRect swatch(bar.left(), bar.top(), small.height(), bar.height());
        painter.fillRect(swatch, QColor(ColourScale::zeroColour));
        painter.drawText(QRect(swatch.left(), bar.bottom() + 6, swatch.width(), small.height()), Qt::AlignCenter, "0");
        bar.setLeft(swatch.right() + small.height() * 3 / 2);
    }
    for (const bool high : {false, true}) {
        if (!(high ? m_scale->clipsHigh : m_scale->clipsLow))
            continue;
        const int tip = high ? bar.right() : bar.left();
        const int base = tip + (high ? -bar.height() : bar.height());
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setBrush(QColor(m_scale->marksClipped ? m_scale->clipColour() : colourer.atFraction(high ? 1 : 0)));
        painter.drawPolygon(
            QPolygon({{tip, bar.top() + bar.height() / 2}, {base, bar.top()}, {base, bar.bottom() + 1}}));
        painter.restore();
        high ? bar.setRight(base - 3) : bar.setLeft(base + 3);
    }
    Axis axis = m_scale->axis();
    if (m_scale->log && m_exponentTicks)
        axis = {.range = {std::log10(axis.range.low), std::log10(axis.range.high)}, .scale = Axis::Scale::Exponents};
    const std::vector<Tick> ticks = spaced(axis, axis.ticks(bar.width() / (small.height() * 4)), bar.width(),
                                           [&](const QString& label) { return small.horizontalAdvance(label) + 6; });
    if (bar.width() > bar.height())
        canvas.drawColourScale(rect(), bar, std::bind_front(&Colourer::atFraction, &colourer), {ticks}, ink);
}

} // namespace ts::gui
