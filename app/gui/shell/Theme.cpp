#include "app/gui/shell/Theme.h"

#include "app/gui/plots/ColourScale.h"
#include "app/gui/plots/Ink.h"

#include <QApplication>
#include <QPainter>
#include <QStyle>
#include <QToolTip>

namespace ts::gui {
namespace {

QPalette paletteOf(bool dark) {
    const QColor window(dark ? 0x2A2D34 : 0xF2F3F5);
    const QColor base(dark ? 0x1E2026 : 0xFFFFFF);
    const QColor text(dark ? 0xE6E8EC : 0x1B1E24);
    QPalette palette(dark ? QColor(0x383C45) : QColor(0xF6F7F8), window);
    for (const QPalette::ColorRole role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, blend(text, window, 0.55));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::AlternateBase, blend(base, text, 0.035));
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::PlaceholderText, blend(text, base, 0.38));
    palette.setColor(QPalette::Highlight, QColor(dark ? 0x3A6BB0 : 0x2F66B3));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, Ink(palette).baseline);
    return palette;
}

} // namespace

void applyTheme(const QString& name) {
    // The desktop's palette can be read only until ours replaces it.
    static const bool desktopIsDark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    if (QApplication::style()->name() != "fusion")
        QApplication::setStyle("fusion");
    const QPalette palette = paletteOf(name == "dark" || (name != "light" && desktopIsDark));
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

QIcon applicationIcon() {
    constexpr std::array<double, 9> cells{0.15, 0.3, 0.2, 0.35, 0.25, 1.0, 0.1, 0.45, 0.3};
    const Colourer colourer({});
    QIcon icon;
    for (const int size : {16, 32, 64, 128, 256}) {
        QPixmap pixmap(size, size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.scale(size / 3.0, size / 3.0);
        painter.setPen(Qt::NoPen);
        for (int cell = 0; cell < std::ssize(cells); ++cell) {
            const int line = cell / 3;
            painter.setBrush(QColor(colourer(cells[cell])));
            painter.drawRoundedRect(QRectF(cell % 3 + 0.05, line + 0.05, 0.9, 0.9), 0.15, 0.15);
        }
        painter.end();
        icon.addPixmap(pixmap);
    }
    return icon;
}

} // namespace ts::gui
