#pragma once

#include "core/dumps/Dump.h"

namespace ts {

/// Adds what the config.json beside a model's weights says to the plain values, if it is one of transformers. A member
/// of an inner object is named like `rope_parameters.rope_theta`.
void addConfigBeside(Dump& dump);

} // namespace ts
