#pragma once

#include "core/base/Control.h"
#include "core/pairing/Match.h"

namespace ts {

struct LeftoverMatches {
    std::vector<Match> matches;
    /// Set if the pairs end early while both dumps go on with tensors of the same sizes, as they do after a fault that
    /// no template reaches: the first name of the baseline after the last pair.
    std::optional<std::size_t> firstLost;
};

/// Pairs the free tensors by their values, then by the templates that those pairs teach, then by what the names of
/// an engine's nodes suggest, and last by what remains.
LeftoverMatches matchLeftovers(const Candidates& baseline, const Candidates& target, const Control& control);

} // namespace ts
