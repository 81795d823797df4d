#pragma once

#include "app/gui/plots/Ink.h"
#include "core/compute/Stats.h"

#include <QPainter>

namespace ts::gui {

enum class Mark {
    Line,
    DashedLine,
    DottedLine,
    Rule,
    Square,
    Diamond,
    Nan,
    PositiveInf,
    NegativeInf,
    LeftOut,
    Ring,
    Outline
};

/// Draws a mark `size` wide. The marks of non-finite values have their own colours and an outline.
void drawMark(QPainter& painter, Mark mark, QPointF centre, double size, const QColor& colour);

/// For ticks and legends.
QFont smallerFont(QFont font);
/// Black or white, whichever stands out more.
QColor textOn(QRgb background);

struct LegendEntry {
    Mark mark;
    QString text;
    Pen pen = &Ink::text;
    /// Replaces the pen, if it is valid.
    QColor colour;

    /// Of its mark, in a font of this height.
    int markWidth(int height) const { return mark <= Mark::DottedLine ? height * 3 / 2 : height; }
};

/// The legend entries that count the values that are not finite.
std::vector<LegendEntry> nonFiniteLegend(const Stats& stats, const QString& suffix = {});

} // namespace ts::gui
