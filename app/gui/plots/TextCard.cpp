#include "app/gui/plots/TextCard.h"

#include <QPainter>

namespace ts::gui {

TextCard::TextCard(int columns) : m_columns(columns) {
    x().range = y().range = {}; // no ticks
}

void TextCard::setLines(std::vector<Line> lines) {
    m_lines = std::move(lines);
    update();
}

QRect TextCard::area() const {
    return rect().marginsRemoved({6, lineHeight() + 8, 10, 8});
}

QSize TextCard::minimumSizeHint() const {
    const QFontMetrics small(smallFont());
    return {small.horizontalAdvance("zeros") + m_columns * small.horizontalAdvance("-8.888e-88") + 30,
            small.height() * 8 + lineHeight() + 20};
}

void TextCard::paintData(QPainter& painter, const Ink& ink) {
    const QRectF box = QRectF(area()).adjusted(6, 2, -6, -2);
    const double height = std::min(box.height() / static_cast<double>(m_lines.size()), lineHeight() * 1.7);
    double nameWidth = 0;
    for (const Line& line : m_lines)
        nameWidth = std::max<double>(nameWidth, painter.fontMetrics().horizontalAdvance(line.name));
    for (int row = 0; const Line& line : m_lines) {
        const QRectF stripe(area().left(), box.top() + height * row, area().width(), height);
        if (row++ % 2 == 1)
            painter.fillRect(stripe, palette().alternateBase());
        painter.setPen(ink.faint);
        painter.drawText(stripe.adjusted(6, 0, 0, 0), Qt::AlignVCenter, line.name);
        QRectF place(box.left() + nameWidth, stripe.top(),
                     (box.width() - nameWidth) / static_cast<double>(line.figures.size()), height);
        for (const Figure& figure : line.figures) {
            painter.setPen(ink.*figure.pen);
            painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter, figure.text);
            place.translate(place.width(), 0);
        }
    }
}

QString TextCard::dataText() const {
    QString text;
    for (const Line& line : m_lines) {
        text += line.name;
        for (const Figure& figure : line.figures)
            text += '\t' + figure.exact;
        text += '\n';
    }
    return text;
}

} // namespace ts::gui
