#pragma once

#include "gpu/Cuda.h"

namespace ts::gpu {

/// A table of the times of the three kinds of work that a GPU is used for, on `count` elements, a multiple of 2^15.
/// Each is the least of three tries of `runs` runs, and stands beside a device-to-device copy. `peerTimes` has a line
/// "KEY SECONDS" for each row that PyTorch has done too.
std::string timingsText(Index count, int runs, const std::string& peerTimes);

} // namespace ts::gpu
