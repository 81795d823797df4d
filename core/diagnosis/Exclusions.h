#pragma once

#include "core/compute/DiffSums.h"

namespace ts {

/// What the first pass's survey rules out, so that the detectors need not read for it. Without a survey that is
/// nothing.
struct Exclusions {
    /// The limit of rounding from which on the error has no place.
    std::optional<double> limitWithoutPlace;
    bool line = false;
    bool columnLines = false;
    bool blockScales = false;
    bool shift = false;
    /// A permutation along any axis but the last.
    bool movedRows = false;
};

/// Of the sums that these settings gave for two tensors.
Exclusions exclusionsOf(const DiffSums& sums, const DiffSettings& settings, const Tensor& baseline,
                        const Tensor& target);

} // namespace ts
