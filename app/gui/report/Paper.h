#pragma once

// The measures that a report's pages and pictures share, in logical pixels.
#include <QApplication>
#include <QFont>
#include <QScreen>
#include <QWidget>

namespace ts::gui {

/// A4.
inline constexpr QSize paperSize(960, 1358);
/// Between the margins.
inline constexpr int columnWidth = 840;

/// It does not follow the desktop, and takes the same room at any scale.
inline QFont paperFont(int pixels, bool isBold = false) {
    QFont font(QStringList{"sans-serif"}, -1, isBold ? QFont::Bold : QFont::Normal);
    font.setPixelSize(pixels);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

/// Gives plots that font, and their size, before they are filled. Use it on the GUI thread.
inline void fitToPaper(QWidget& plots, QSize size) {
    QFont font = paperFont(1);
    // Plots derive their smaller font from a size in points.
    font.setPointSizeF(12 * 72 / QApplication::primaryScreen()->logicalDotsPerInchY());
    plots.setFont(font);
    plots.resize(size);
}

} // namespace ts::gui
