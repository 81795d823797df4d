#include "app/gui/report/PageTable.h"

#include "app/gui/report/Paper.h"

#include <QTextLayout>
#include <QtMath>

#include <numeric>

namespace ts::gui {
namespace {

constexpr int cellPadding = 5;

} // namespace

QStringList wrappedLines(const QString& text, const QFont& font, int width) {
    QStringList lines;
    QTextLayout layout(text, font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid() && !text.isEmpty(); line = layout.createLine()) {
        line.setLineWidth(width);
        lines << text.mid(line.textStart(), line.textLength());
    }
    layout.endLayout();
    return lines;
}

PageTable::PageTable(const Excerpt& excerpt, int width) : m_excerpt(excerpt), m_width(width) {
    const auto spare = [this] { return m_width - std::accumulate(m_widths.begin(), m_widths.end(), 0); };
    for (const auto& [pixels, wrapsTitles] : {std::pair(12, false), {12, true}, {11, true}, {10, true}}) {
        m_fontPixels = pixels;
        measure(wrapsTitles);
        if (spare() >= 0)
            break;
    }
    const std::vector<std::size_t> columns = allRows(m_widths.size());
    const auto slack = [this](std::size_t column) {
        return m_widths[column] - (m_excerpt.isNumeric[column] ? 1000 : 80);
    };
    while (spare() < 0) {
        const std::size_t text = std::ranges::max(columns, {}, slack);
        --(slack(text) > 0 ? m_widths[text] : *std::ranges::max_element(m_widths));
    }
    m_gap = m_widths.size() < 2 ? 0 : std::min(spare() / static_cast<int>(m_widths.size() - 1), 90);
}

void PageTable::measure(bool wrapsTitles) {
    m_widths.assign(m_excerpt.titles.size(), 0);
    for (std::size_t column = 0; column < m_widths.size(); ++column) {
        const auto include = [&](std::size_t row, const QString& text) {
            const int width = qCeil(QFontMetricsF(fontOf(row, column)).horizontalAdvance(text));
            m_widths[column] = std::max(m_widths[column], width + 2 * cellPadding + 2);
        };
        const QString title = QString::fromStdString(m_excerpt.titles[column]);
        for (const QString& word : wrapsTitles ? title.split(' ') : QStringList{title})
            include(0, word);
        for (std::size_t row = 1; row <= m_excerpt.rows.size(); ++row)
            include(row, QString::fromStdString(m_excerpt.rows[row - 1][column].text));
    }
}

QFont PageTable::fontOf(std::size_t row, std::size_t column) const {
    return paperFont(m_fontPixels, row == 0 || m_excerpt.rows[row - 1][column].tone == Tone::Bad);
}

QStringList PageTable::linesOf(std::size_t row, std::size_t column) const {
    const std::string& text = row == 0 ? m_excerpt.titles[column] : m_excerpt.rows[row - 1][column].text;
    return wrappedLines(QString::fromStdString(text), fontOf(row, column), m_widths[column] - 2 * cellPadding);
}

int PageTable::heightOf(std::size_t row) const {
    qsizetype lines = 1;
    for (std::size_t column = 0; column < m_widths.size(); ++column)
        lines = std::max(lines, linesOf(row, column).size());
    return static_cast<int>(lines) * leadingOf(paperFont(m_fontPixels)) + (row == 0 ? 8 : 4);
}

void PageTable::paintRow(QPainter& painter, std::size_t row, QPoint corner, const Ink& ink) const {
    if (row % 2 == 0)
        painter.fillRect(QRect(corner, QSize(m_width, heightOf(row))),
                         blend(ink.text, ink.paper, row == 0 ? 0.87 : 0.96));
    int left = corner.x();
    for (std::size_t column = 0; column < m_widths.size(); left += m_widths[column++] + m_gap) {
        const QFont font = fontOf(row, column);
        painter.setFont(font);
        painter.setPen(row == 0 ? ink.text : ink.*penOf(m_excerpt.rows[row - 1][column].tone));
        int baseline = corner.y() + m_fontPixels + (row == 0 ? 4 : 2);
        for (const QString& line : linesOf(row, column)) {
            const double indent =
                m_excerpt.isNumeric[column]
                    ? m_widths[column] - cellPadding - QFontMetricsF(font).horizontalAdvance(line.trimmed())
                    : cellPadding;
            painter.drawText(QPointF(left + indent, baseline), line);
            baseline += leadingOf(font);
        }
    }
}

} // namespace ts::gui
