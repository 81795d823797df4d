#pragma once

// How a timeline and a flame graph take the pointer.
#include "app/gui/plots/Plot.h"

#include <QHelpEvent>
#include <QToolTip>

namespace ts::gui {

/// A press of the button, with the view and the scroll position at that time.
struct LaneDrag {
    QPointF from;
    Interval view;
    int scrolled = 0;
    bool hasMoved = false;

    /// Returns whether the pointer has gone far enough by now for this to be no click.
    bool moveTo(QPointF at) { return hasMoved = hasMoved || (at - from).manhattanLength() > 3; }
    /// These two keep what was pressed under the pointer.
    int scrolledAt(QPointF at) const { return scrolled - qRound(at.y() - from.y()); }
    Interval viewAt(QPointF at, int pixels) const {
        const double shift = (at.x() - from.x()) / pixels * view.length();
        return {view.low - shift, view.high - shift};
    }
};

/// It goes once the pointer moves, as the next box may be a pixel away.
inline void showBoxToolTip(Plot& plot, const QHelpEvent& help, const QString& text) {
    QToolTip::showText(help.globalPos(), plainToolTip(text), &plot, QRect(help.pos() - QPoint(2, 2), QSize(5, 5)));
}

} // namespace ts::gui
