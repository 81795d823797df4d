#include "app/gui/plots/Line.h"

#include <algorithm>

namespace ts::gui {

void Line::Extremes::include(double value) {
    if (!std::isfinite(value))
        hasGap = true;
    else
        include({{value, value}, value > 0 ? value : infinity});
}

void Line::Extremes::include(const Extremes& other) {
    values = {std::min(values.low, other.values.low), std::max(values.high, other.values.high)};
    leastPositive = std::min(leastPositive, other.leastPositive);
    hasGap = hasGap || other.hasGap;
}

Line::Line(std::shared_ptr<const std::vector<double>> x, std::vector<double> y) : m_x(std::move(x)), m_y(std::move(y)) {
    const std::vector<double>& places = *m_x;
    for (std::size_t first = 0; first < places.size(); first = m_stretches.back().end) {
        m_stretches.push_back(
            {first,
             static_cast<std::size_t>(std::is_sorted_until(places.begin() + first, places.end()) - places.begin())});
        m_xRange.include({places[first], places[m_stretches.back().end - 1]});
    }
    const auto addLevel = [this](const auto& below) {
        std::vector<Extremes> level(below.size() / fanOut);
        for (std::size_t i = 0; i < level.size() * fanOut; ++i)
            level[i / fanOut].include(below[i]);
        m_levels.push_back(std::move(level));
    };
    for (addLevel(m_y); !m_levels.back().empty();)
        addLevel(m_levels.back());
}

std::vector<Line::Stretch> Line::within(const Interval& range, bool withNeighbours) const {
    std::vector<Stretch> found;
    for (const Stretch& stretch : m_stretches) {
        const auto begin = x().begin() + stretch.first;
        const auto end = x().begin() + stretch.end;
        auto first = std::lower_bound(begin, end, range.low);
        auto last = std::upper_bound(first, end, range.high);
        first -= withNeighbours && first != begin ? 1 : 0;
        last += withNeighbours && last != end ? 1 : 0;
        if (first != last)
            found.push_back(
                {static_cast<std::size_t>(first - x().begin()), static_cast<std::size_t>(last - x().begin())});
    }
    return found;
}

Line::Extremes Line::extremes(Stretch points) const {
    Extremes total;
    auto& [first, end] = points;
    const auto takeEdges = [&total, &points](const auto& items) {
        for (; points.first < points.end && points.first % fanOut != 0; ++points.first)
            total.include(items[points.first]);
        for (; points.first < points.end && points.end % fanOut != 0; --points.end)
            total.include(items[points.end - 1]);
        points = {points.first / fanOut, points.end / fanOut};
    };
    takeEdges(m_y);
    for (std::size_t level = 0; first < end; ++level)
        takeEdges(m_levels[level]);
    return total;
}

std::optional<std::size_t> Line::nearest(double place) const {
    std::optional<std::size_t> best;
    for (const Stretch& stretch : m_xRange.contains(place) ? within({place, place}, true) : std::vector<Stretch>())
        for (std::size_t point = stretch.first; point < stretch.end; ++point)
            if (!best || std::abs(x()[point] - place) <= std::abs(x()[*best] - place))
                best = point;
    return best;
}

} // namespace ts::gui
