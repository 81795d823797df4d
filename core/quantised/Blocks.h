#pragma once

#include "core/quantised/Parts.h"
#include "core/quantised/Scaled.h"

namespace ts::quantised {

/// The extents of the blocks that the model's settings name, for the last two axes.
std::vector<Shape> statedBlocks(const Json& settings);

/// Completes a scaling that has its name, codes and scales: finds the blocks, gives the scales, zeros and biases the
/// rank of the codes, and adds the blocks to the name, as in "int4/g128". The first of `stated` that fits is taken,
/// and else the shapes decide. Throws an Error if nothing fits.
TensorPtr inBlocks(const Parts& parts, Scaling scaling, const std::vector<Shape>& stated);

/// The part "_zero_point", if it is there. Throws an Error if it is not, and the settings say that it should be.
TensorPtr zeroPointsOf(const Parts& parts);

/// The part that gives each column's group, if it is there.
TensorPtr groupIndex(const Parts& parts, std::string_view ending, Index columns);

} // namespace ts::quantised
