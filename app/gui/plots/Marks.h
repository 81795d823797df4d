#pragma once

#include "app/gui/plots/Ink.h"
#include "core/compute/Stats.h"

#include <QPainter>

#include <span>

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

/// The lengths in pixels of a line's dashes and of the gaps between them, in turn.
using Dashes = std::span<const int>;
/// A sample of such a line, across the middle of `box`.
void drawDashes(QPainter& painter, Dashes dashes, const QRect& box, const QColor& colour);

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
    /// If there are any, a longer line with these replaces the mark.
    Dashes dashes;

    /// Of its mark, in a font of this height.
    int markWidth(int height) const {
        return !dashes.empty() ? height * 5 / 2 : mark <= Mark::DottedLine ? height * 3 / 2 : height;
    }
};

/// The legend entries that count the values that are not finite.
std::vector<LegendEntry> nonFiniteLegend(const Stats& stats, const QString& suffix = {});

} // namespace ts::gui
