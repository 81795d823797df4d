#pragma once

#include "core/compute/Scan.h"

#include <QString>

#include <functional>

namespace ts::gui {

struct Tick {
    double value;
    QString label;
};

/// asinh(value / knee), which stays finite for any finite value.
inline double signedLog(double value, double knee) {
    return std::abs(value) < 1e9 * knee ? std::asinh(value / knee)
                                        : std::copysign(std::log(std::abs(value)) - std::log(knee / 2), value);
}

struct Axis {
    enum class Scale {
        Linear,
        Cells,     ///< whole numbers, each ticked at the middle of its cell
        Log,       ///< the range holds the values themselves
        Exponents, ///< the range holds their logarithms, which are labelled like 1e-3
        SignedLog, ///< linear within `knee` of zero, and logarithmic beyond
    };

    Interval range{0, 1};
    QString label;
    Scale scale = Scale::Linear;
    /// The low end is at the top.
    bool inverted = false;
    /// The values are fractions, which are labelled in per cent.
    bool isPercent = false;
    double knee = 1;

    /// From 0 at the low end to 1 at the high end.
    double fractionOf(double value) const;
    double valueAt(double fraction) const;
    /// About `count` ticks at round values.
    std::vector<Tick> ticks(int count) const;
};

/// Turns the ticks' values into fractions of an axis `pixels` long, and drops those whose labels would collide.
/// `sizeOf` gives the room that a label takes along the axis.
std::vector<Tick> spaced(const Axis& axis, std::vector<Tick> ticks, int pixels,
                         const std::function<int(const QString&)>& sizeOf);

/// `view` scaled about a point, and kept inside `bounds` and at least `least` long.
Interval zoomed(const Interval& view, double about, double factor, const Interval& bounds, double least);
/// `view` moved as little as it takes to lie inside `bounds`.
Interval keptInside(const Interval& view, const Interval& bounds);
/// A range that can be drawn: one of no length is widened, and an empty one becomes -1 to 1.
Interval drawable(const Interval& range);

} // namespace ts::gui
