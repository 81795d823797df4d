#pragma once

#include "core/compute/Scan.h"

namespace ts::gui {

/// The points of a curve, with an index that gives the extremes of any stretch of them in a few steps.
class Line {
public:
    /// Of the finite values.
    struct Extremes {
        Interval values;
        double leastPositive = infinity;
        bool hasGap = false;

        void include(double value);
        void include(const Extremes& other);
    };
    /// Points `first` to `end`, whose x never falls.
    struct Stretch {
        std::size_t first;
        std::size_t end;
    };

    Line(std::shared_ptr<const std::vector<double>> x, std::vector<double> y);

    const std::vector<double>& x() const { return *m_x; }
    const std::vector<double>& y() const { return m_y; }
    const Interval& xRange() const { return m_xRange; }
    /// The points in a range of x, and with `withNeighbours` the next on each side.
    std::vector<Stretch> within(const Interval& range, bool withNeighbours) const;
    Extremes extremes(Stretch points) const;
    /// Nothing if the place lies beyond the ends.
    std::optional<std::size_t> nearest(double place) const;

private:
    static constexpr std::size_t fanOut = 8;

    std::shared_ptr<const std::vector<double>> m_x;
    std::vector<double> m_y;
    Interval m_xRange;
    std::vector<Stretch> m_stretches;
    /// Level k has the extremes of each fanOut^(k + 1) points.
    std::vector<std::vector<Extremes>> m_levels;
};

} // namespace ts::gui
