#pragma once

#include "core/compare/PairRow.h"

namespace ts {

/// The rows and columns in which the figure draws a tensor: the last dimension longer than 1 across, refolded to be
/// near square if that would be more than five times as long one way as the other.
Shape figureShape(const Shape& shape);

/// min(total, count) distinct positions below `total`, rising, and the same on every run.
std::vector<Index> samplePositions(Index total, Index count);

/// "NNNN_NAME.png", with each run of characters other than letters, digits and '-' as one '_'.
std::string figureFileName(std::size_t index, std::string_view name);

} // namespace ts
