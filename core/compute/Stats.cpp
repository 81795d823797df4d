#include "core/compute/Stats.h"

#include <algorithm>
#include <cmath>

namespace ts {

void Stats::merge(const Stats& other) {
    nan += other.nan;
    leftOut += other.leftOut;
    leftOutOnOneSide += other.leftOutOnOneSide;
    positiveInf += other.positiveInf;
    negativeInf += other.negativeInf;
    if (other.finite == 0)
        return;
    // Chan's update of the mean and of the squares about it.
    const Wide share = static_cast<Wide>(other.finite) / (finite + other.finite);
    const Wide gap = other.centre - centre;
    spread += other.spread + gap * gap * finite * share;
    centre += gap * share;
    finite += other.finite;
    zeros += other.zeros;
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    leastMagnitude = std::min(leastMagnitude, other.leastMagnitude);
    magnitudeSum += other.magnitudeSum;
}

std::optional<double> Stats::deviation() const {
    return ifAtLeast(2, std::sqrt(spread / (finite - 1)));
}

} // namespace ts
