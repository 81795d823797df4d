#include "core/compute/Survey.h"

#include <algorithm>

namespace ts {

Survey::Survey(Index count, Index rowLength, double suspectLimit) : floor(static_cast<float>(suspectLimit)) {
    if (count < 1 << 14 || rowLength > 1 << 18)
        return;
    columnSquares.resize(rowLength);
    m_stride = count / std::clamp<Index>(count / 2048, 512, 8192);
    enter(0);
}

void Survey::raiseFloor() {
    std::vector<float> errors(worst.size());
    std::ranges::transform(worst, errors.begin(), &Point::error);
    const auto lastKept = errors.begin() + mostPoints / 4;
    std::ranges::nth_element(errors, lastKept, std::greater());
    floor = std::max(floor, *lastKept);
    std::erase_if(worst, [this](const Point& point) { return point.error() <= floor; });
}

void Survey::merge(const Survey& later) {
    const Index all = suspects + later.suspects;
    std::ranges::transform(columnSquares, later.columnSquares, columnSquares.begin(), std::plus());
    sample.insert(sample.end(), later.sample.begin(), later.sample.end());
    floor = std::max(floor, later.floor);
    for (const Point& point : later.worst)
        if (point.error() > floor)
            addWorst(point);
    suspects = all;
}

} // namespace ts
