#pragma once

// A faulty tensor that belongs to no layer has no template, and must not be passed over in silence.
#include "core/pairing/Match.h"

namespace ts {

/// Adds the pairs that follow from all the others being made: logits with the other side's output of their shape, and a
/// weight with the only one of its size.
void matchRemainders(const Candidates& baseline, const Candidates& target, std::vector<Match>& matches);

/// If the pairs end early while both dumps go on with tensors of the same sizes, the first of those in the baseline.
std::optional<std::size_t> firstLostOf(const Candidates& baseline, const Candidates& target,
                                       const std::vector<Match>& matches);

} // namespace ts
