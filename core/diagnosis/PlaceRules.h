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

/// A limit of rounding from which on the survey rules a place out; infinite if it cannot tell.
double limitWithoutPlace(const Survey& survey, const Shape& shape);

} // namespace ts::detect
