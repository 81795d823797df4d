#include "app/gui/compare/StatsCard.h"

#include <QPainter>

namespace ts::gui {
namespace {

struct Line {
    const char* name;
    std::optional<double> (*value)(const Stats&);
    bool isCount = false;
    bool isAlarm = false;
};

using Figure = std::optional<double>;

constexpr std::array<Line, 7> lines{{
    {"min", [](const Stats& s) { return s.min(); }},
    {"max", [](const Stats& s) { return s.max(); }},
    {"mean", [](const Stats& s) { return s.mean(); }},
    {"std", [](const Stats& s) { return s.deviation(); }},
    {"zeros", [](const Stats& s) { return Figure(s.zeros); }, true},
    {"NaN", [](const Stats& s) { return Figure(s.nan); }, true, true},
    {"Inf", [](const Stats& s) { return Figure(s.inf()); }, true, true},
}};

} // namespace

StatsCard::StatsCard() {
    x().range = y().range = {}; // no ticks
}

void StatsCard::setEntries(std::vector<Entry> entries) {
    m_entries = std::move(entries);
    update();
}

QRect StatsCard::area() const {
    return rect().marginsRemoved({6, lineHeight() + 8, 10, 8});
}

QSize StatsCard::minimumSizeHint() const {
    const QFontMetrics small(smallFont());
    return {small.horizontalAdvance("zeros") + 3 * small.horizontalAdvance("-8.888e-88") + 30,
            small.height() * 8 + lineHeight() + 20};
}

void StatsCard::paintData(QPainter& painter, const Ink& ink) {
    const QRectF box = QRectF(area()).adjusted(6, 2, -6, -2);
    const double height = std::min(box.height() / (lines.size() + 1), lineHeight() * 1.7);
    const double nameWidth = painter.fontMetrics().horizontalAdvance("zeros");
    const double width = (box.width() - nameWidth) / static_cast<double>(std::max<std::size_t>(m_entries.size(), 1));
    const auto write = [&](std::size_t line, std::size_t column, const QString& text, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(QRectF(box.left() + nameWidth + width * static_cast<double>(column),
                                box.top() + height * static_cast<double>(line), width, height),
                         Qt::AlignRight | Qt::AlignVCenter, text);
    };
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const QRectF stripe(area().left(), box.top() + height * static_cast<double>(line + 1), area().width(), height);
        if (line % 2 == 0)
            painter.fillRect(stripe, palette().alternateBase());
        painter.setPen(ink.faint);
        painter.drawText(stripe.adjusted(6, 0, 0, 0), Qt::AlignVCenter, lines[line].name);
        for (std::size_t column = 0; column < m_entries.size(); ++column) {
            const Figure value = lines[line].value(m_entries[column].stats);
            const QString text = !value                                ? "–"
                                 : lines[line].isCount && *value < 1e7 ? groupedNumber(static_cast<Index>(*value))
                                                                       : shortNumber(*value);
            write(line + 1, column, text, lines[line].isAlarm && value > 0 ? ink.bad : ink.text);
        }
    }
    for (std::size_t column = 0; column < m_entries.size(); ++column)
        write(0, column, m_entries[column].name, ink.*m_entries[column].pen);
}

QString StatsCard::dataText() const {
    QString text;
    for (const Entry& entry : m_entries)
        text += '\t' + entry.name;
    for (const Line& line : lines) {
        text += QString('\n') + line.name;
        for (const Entry& entry : m_entries) {
            const Figure value = line.value(entry.stats);
            text += '\t' + (!value         ? QString()
                            : line.isCount ? QString::number(static_cast<Index>(*value))
                                           : exactNumber(*value));
        }
    }
    return text + '\n';
}

} // namespace ts::gui
