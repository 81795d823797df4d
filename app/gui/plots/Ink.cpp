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

QColor blend(const QColor& from, const QColor& to, double share) {
    const auto mix = [share](int a, int b) { return static_cast<int>(std::lround(std::lerp(a, b, share))); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QString shown(std::string_view text) {
    return QString::fromStdString(printable(text));
}

QString plainToolTip(const QString& text) {
    const QString wrapping = text.size() < 90 ? "pre" : "pre-wrap";
    return text.isEmpty() ? text : "<p style='white-space:" + wrapping + "'>" + text.toHtmlEscaped() + "</p>";
}

QString shortNumber(double value, int digits) {
    if (!std::isfinite(value))
        return std::isnan(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
    const double magnitude = std::abs(value);
    if (magnitude >= std::pow(10, digits) && magnitude < 1e6)
        return QString::number(value, 'f', 0);
    return QString::number(value, 'g', digits).replace("e-0", "e-").replace("e+0", "e").replace("e+", "e");
}

QString exactNumber(double value) {
    return QString::number(value, 'g', QLocale::FloatingPointShortest);
}

QString groupedNumber(qint64 count) {
    return QString::fromStdString(grouped(count));
}

} // namespace ts::gui
