#pragma once

// What a comparison says beside its verdict, so that "passed" is never taken for more than was looked at.

#include "core/compare/PairRow.h"

namespace ts {

/// A sentence each for the quantised tensors that are worst, for the padding and the masks that were left out, and for
/// complex pairs.
std::vector<std::string> remarksOn(const std::vector<PairRow>& rows);

/// Of the pairs that passed with no value compared, and of the integers that hold the bits of floats.
std::vector<Problem> warningsOn(const std::vector<PairRow>& rows);

} // namespace ts
