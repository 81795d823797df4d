#pragma once

// Guesses that the values have moved.
#include "core/diagnosis/Evidence.h"

namespace ts {

/// The guess that y at index i of an axis is x at i + moves[i], where the moves repeat to the length of the axis. A
/// source outside the axis says nothing.
Evidence::Guess movedAlong(const Evidence& evidence, std::size_t axis, Shape moves);

/// The even divisors of a length from 8 to 256, rising.
std::vector<Index> headWidths(Index length);

} // namespace ts
