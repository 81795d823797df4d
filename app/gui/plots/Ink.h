#pragma once

#include "core/tables/Table.h"

#include <QColor>
#include <QPalette>
#include <QString>

#include <string_view>

namespace ts::gui {

/// The colours that mean something, in the shades that suit a palette. All reach 4.5:1 on its backgrounds, but `grid`.
struct Ink {
    explicit Ink(const QPalette& palette);

    bool dark;
    QColor paper;
    QColor text;
    QColor faint;
    QColor grid;
    QColor baseline;
    QColor target;
    QColor good;
    QColor bad;
    QColor doubtful;
    QColor accent;
};

/// Which colour of Ink to use, looked up when painting so that it follows the theme.
using Pen = QColor Ink::*;
Pen penOf(Tone tone);

/// The palette of the light theme or of the dark one.
QPalette paletteOf(bool dark);

QColor blend(const QColor& from, const QColor& to, double share);

/// Text from a file, with anything unprintable escaped.
QString shown(std::string_view text);
QStringList shown(const std::vector<std::string>& texts);
/// A tooltip that shows `text` as it is, whatever markup it seems to hold.
QString plainToolTip(const QString& text);
/// A number with `digits` significant digits, or "NaN", "+Inf" or "-Inf".
QString shortNumber(double value, int digits = 4);
/// The shortest text from which the number is recovered.
QString exactNumber(double value);
QString groupedNumber(qint64 count);

} // namespace ts::gui
