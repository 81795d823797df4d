#pragma once

// What makes a tile or some slices the place of an error. A position's relative error is |y - x| over the largest of
// |x|, |y| and the RMS of x's row and of its column.
#include "core/compute/Survey.h"

#include <algorithm>

namespace ts::detect {

/// The fewest wrong positions that make a place.
inline constexpr Index fewestWrong = 8;
/// At least one in so many of its positions is wrong.
inline constexpr Index sparsestPlace = 4;
/// Its mean error is so many times that of the rest.
inline constexpr double leastContrast = 16;

/// How many of all wrong positions may lie outside it.
constexpr Index mostStrays(Index wrong) {
    return wrong / 10;
}

/// The error above which a position is wrong, from the limit of rounding and the largest and lower quartile of all.
constexpr double wrongAbove(double limit, double largest, double quartile) {
    return std::max({limit, largest / 16, 20 * quartile});
}

/// The limits of rounding under which a survey shows that the error has no place.
class Placeless {
public:
    /// `limit` is that of the survey's suspects.
    Placeless(const Survey& survey, const Shape& shape, double limit);

    bool holdsAt(double limit) const {
        return limit >= m_from || limit == m_likelyLimits[0] || limit == m_likelyLimits[1];
    }

private:
    double m_from = 0;
    /// The dtypes' own limit and that of autocast, which are tried more closely; -1 where that fails.
    std::array<double, 2> m_likelyLimits{-1, -1};
};

} // namespace ts::detect
