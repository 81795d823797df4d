#include "app/gui/plots/TextCard.h"

#include <QPainter>

#include <numeric>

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
    std::vector<double> widths;
    for (const Line& line : m_lines) {
        nameWidth = std::max<double>(nameWidth, painter.fontMetrics().horizontalAdvance(line.name));
        widths.resize(std::max(widths.size(), line.figures.size()));
        for (std::size_t i = 0; i < line.figures.size(); ++i)
            widths[i] = std::max<double>(widths[i], painter.fontMetrics().horizontalAdvance(line.figures[i].text));
    }
    const double gap =
        (box.width() - std::reduce(widths.begin(), widths.end(), nameWidth)) / std::max<double>(widths.size(), 1);
    for (int row = 0; const Line& line : m_lines) {
        const QRectF stripe(area().left(), box.top() + height * row, area().width(), height);
        if (row++ % 2 == 1)
            painter.fillRect(stripe, palette().alternateBase());
        painter.setPen(ink.faint);
        painter.drawText(stripe.adjusted(6, 0, 0, 0), Qt::AlignVCenter, line.name);
        QRectF place(box.left(), stripe.top(), nameWidth, height);
        for (std::size_t column = 0; const Figure& figure : line.figures) {
            place.setRight(place.right() + gap + widths[column++]);
            painter.setPen(ink.*figure.pen);
            painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter, figure.text);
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
