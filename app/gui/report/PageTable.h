#pragma once

#include "app/gui/plots/Ink.h"
#include "core/report/Excerpt.h"

#include <QPainter>

namespace ts::gui {

/// The lines that a text takes at this width. It breaks between words if it can, and keeps an indent.
QStringList wrappedLines(const QString& text, const QFont& font, int width);
/// From one line to the next, for a font that has its size in pixels.
inline int leadingOf(const QFont& font) {
    return font.pixelSize() * 7 / 5;
}

/// A table fitted to a width: its font shrinks a little, and then its widest columns of text wrap. Row 0 has the
/// titles.
class PageTable {
public:
    PageTable(const Excerpt& excerpt, int width);

    int heightOf(std::size_t row) const;
    void paintRow(QPainter& painter, std::size_t row, QPoint corner, const Ink& ink) const;

private:
    void measure(bool wrapsTitles);
    QFont fontOf(std::size_t row, std::size_t column) const;
    QStringList linesOf(std::size_t row, std::size_t column) const;

    const Excerpt& m_excerpt;
    int m_width;
    int m_fontPixels = 0;
    std::vector<int> m_widths;
    /// Between the columns.
    int m_gap = 0;
};

} // namespace ts::gui
