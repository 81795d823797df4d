#pragma once

// Two ways in which sound gradients differ by far more than the values of a forward pass do.
#include "core/compare/PairRow.h"

namespace ts {

/// Whether a gradient's error sits in the few places where one side is 0, as when rounding tips a ReLU's input over 0.
bool hasFlippedGates(const PairRow& row, const Control& control);

/// Sets the `dilution` of each bias's gradient whose terms cancel, as those of a key's bias do exactly.
void weighBiasGradients(std::vector<PairRow>& rows);

} // namespace ts
