#pragma once

#include "core/base/Control.h"
#include "core/pairing/Match.h"

namespace ts {

struct ValueMatches {
    /// In the baseline's order.
    std::vector<Match> matches;
    /// For each name of the baseline, the first that has the same shape and sample: itself, unless it is a copy.
    std::vector<std::size_t> originals;
};

/// Pairs the free tensors that hold the same values, under any view, and that have no rival. Its work grows with the
/// number of tensors, and not with their sizes or the number of possible pairs.
ValueMatches matchByValue(const Candidates& baseline, const Candidates& target, const Control& control);

} // namespace ts
