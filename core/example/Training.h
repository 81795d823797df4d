#pragma once

#include <string>

namespace ts {

/// Trains a small network by SGD and returns its log as JSON Lines. With `half`, activations and gradients are rounded
/// to f16 under a loss scale that grows unchecked, until a batch with an outlier overflows it.
std::string exampleTrainingLog(bool half);

} // namespace ts
