#include "app/gui/plots/Ink.h"

#include "core/base/Text.h"
#include "core/text/Unicode.h"

#include <QLocale>

#include <cmath>

namespace ts::gui {

Ink::Ink(const QPalette& palette)
    : dark(palette.color(QPalette::Base).lightness() < 128), paper(palette.color(QPalette::Base)),
      text(palette.color(QPalette::Active, QPalette::Text)), faint(blend(text, paper, 0.3)),
      grid(blend(text, paper, 0.86)), baseline(dark ? 0x6CB2F5 : 0x1762B0), target(dark ? 0xFFA553 : 0xAE4F00),
      good(dark ? 0x6FCF8B : 0x1B7338), bad(dark ? 0xFF8A80 : 0xC01C1C), doubtful(dark ? 0xE8C555 : 0x7D5D00),
      accent(dark ? 0xC3A6FF : 0x6A3FC0) {}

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

QColor blend(const QColor& from, const QColor& to, double share) {
    const auto mix = [share](int a, int b) { return static_cast<int>(std::lround(std::lerp(a, b, share))); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QString shown(std::string_view text) {
    return QString::fromStdString(printable(text));
}

QStringList shown(const std::vector<std::string>& texts) {
    QStringList all;
    for (const std::string& text : texts)
        all << shown(text);
    return all;
}

QString plainToolTip(const QString& text) {
    const QString wrapping = text.size() < 90 ? "pre" : "pre-wrap";
    return text.isEmpty() ? text : "<p style='white-space:" + wrapping + "'>" + text.toHtmlEscaped() + "</p>";
}

QString shortNumber(double value, int digits) {
    return QString::fromStdString(shortText(value, digits));
}

Pen penOf(Tone tone) {
    return tone == Tone::Good       ? &Ink::good
           : tone == Tone::Bad      ? &Ink::bad
           : tone == Tone::Doubtful ? &Ink::doubtful
                                    : &Ink::text;
}

QString exactNumber(double value) {
    return QString::number(value, 'g', QLocale::FloatingPointShortest);
}

QString groupedNumber(qint64 count) {
    return QString::fromStdString(grouped(count));
}

} // namespace ts::gui
