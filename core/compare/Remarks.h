#pragma once

// What a comparison says beside its verdict, so that "passed" is never taken for more than was looked at.

#include "core/compare/PairRow.h"

namespace ts {

/// "'a', 'b', 'c' and 12 more".
std::string someOf(const std::vector<std::string>& names);

/// Whether any row was paired by convention, value or template.
bool goBeyondNames(const std::vector<PairRow>& rows);

/// One line for each name of logits, over all its steps.
std::vector<std::string> logitsLines(const std::vector<PairRow>& rows);
/// A sentence each for how the rows were paired, for the quantised tensors that are worst, for the padding and the
/// masks that were left out, and for complex pairs.
std::vector<std::string> remarksBesideLogits(const std::vector<PairRow>& rows);
/// Both, with the logits first.
std::vector<std::string> remarksOn(const std::vector<PairRow>& rows);

/// Of the pairs that passed with no value compared, and of the integers that hold the bits of floats.
std::vector<Problem> warningsOn(const std::vector<PairRow>& rows);

} // namespace ts
