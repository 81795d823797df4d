#pragma once

#include "core/compare/Comparison.h"

namespace ts {

/// Opens the run that is known to be sound, if there is one, and gives each row that run's pair with the baseline.
/// It is the request's, or the one that a replayed dump holds. Throws an Error if the request's cannot be opened.
void planKnownGood(Comparison& comparison, const DumpPtr& baseline, const Control& control);

} // namespace ts
