#pragma once

#include "core/dumps/Dump.h"

namespace ts {

/// Fills in a dump's `weights`, and adds the config files that this reads to its `files`. It reads no codes or scales.
void findQuantisedWeights(Dump& dump, const Control& control);

/// The dump with each quantised weight in the place of its parts; or only those that are `chosen`. Of the others, codes
/// that are packed into floats are then shown as integers, so that they are compared bit for bit.
DumpPtr dequantised(const DumpPtr& dump, const std::optional<std::vector<bool>>& chosen = {});

} // namespace ts
