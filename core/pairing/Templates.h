#pragma once

#include "core/pairing/Match.h"

namespace ts {

/// The pairs that one way of naming gives, whatever their values.
struct Proposal {
    /// With their distances.
    std::vector<Match> matches;
    /// How many of them were also found by value.
    std::size_t support = 0;
};

/// Learns from sure pairs how a number in the baseline's names turns into one in the target's, as in `layers.N.up` and
/// `linear_K` with K = 6N + 4, and under which view. The best supported come first.
std::vector<Proposal> learnTemplates(const Candidates& baseline, const Candidates& target,
                                     const std::vector<Match>& sure);

} // namespace ts
