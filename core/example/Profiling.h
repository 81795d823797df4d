#pragma once

#include <string>

namespace ts {

/// A trace in PyTorch's format of three forward passes of the example's model on a GPU. It is simulated: the times are
/// made up. With `half` the products are faster, and each pays for casts.
std::string exampleTrace(bool half);

} // namespace ts
