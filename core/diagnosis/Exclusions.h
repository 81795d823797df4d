#pragma once

#include "core/compute/DiffSums.h"
#include "core/diagnosis/PlaceRules.h"

namespace ts {

/// What the first pass rules out, so that the detectors need not read for it.
struct Exclusions {
    /// Nothing if no survey was made.
    std::optional<detect::Placeless> placeless;
    /// The two differ too much in length to be the same values in another order, or turned by an angle.
    bool rearrangement = false;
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
