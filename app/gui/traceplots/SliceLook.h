#pragma once

// How a timeline and a flame graph draw a named box.
#include "app/gui/plots/Ink.h"

#include <QFontMetrics>

namespace ts::gui {

/// Far lighter or darker than the text on it.
inline QColor sliceFill(int hue, const Ink& ink) {
    return ink.dark ? QColor::fromHsl(hue, 95, 76) : QColor::fromHsl(hue, 150, 194);
}

/// Without the words that PyTorch puts before most operators.
inline QString narrowName(const QString& name) {
    const QString engine = "autograd::engine::evaluate_function: ";
    return name.startsWith("aten::") ? name.mid(6)
           : name.startsWith(engine) ? name.mid(engine.size()) + " (autograd)"
                                     : name;
}

/// Elided to a width, in a time that does not grow with the name's length.
inline QString fittedName(QString name, double width, const QFontMetrics& metrics) {
    if (const QString narrow = narrowName(name); narrow != name && metrics.horizontalAdvance(name.left(200)) > width)
        name = narrow;
    const auto most = static_cast<qsizetype>(width / 2);
    const QString shorter = name.size() > most ? name.left(most / 2) + name.right(most / 2) : name;
    return metrics.elidedText(shorter, width < 12 * metrics.height() ? Qt::ElideRight : Qt::ElideMiddle,
                              static_cast<int>(width));
}

} // namespace ts::gui
