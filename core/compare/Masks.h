#pragma once

#include "core/compare/PairRow.h"
#include "core/compute/Backend.h"

namespace ts {

/// The pass over a pair with its masks left out. It sets `settings.omission.maskBelow` to what divides the masks from
/// the rest, or to noMasks.
///
/// The pass takes every very negative value for a mask, and gathers what is needed to check that. A pair is read again
/// only if its values turn out to be something else, such as a massive activation.
DiffSums diffWithoutMasks(const Tensor& baseline, const Tensor& target, DiffSettings& settings, const Backend& backend,
                          const Control& control);

/// Fused attention takes a mask that is true where plain attention adds 0. If a row pairs the two, the boolean side
/// becomes 0 and -inf.
void readBooleanMaskAsAdditive(PairRow& row);

} // namespace ts
