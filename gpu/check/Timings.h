#pragma once

#include "gpu/Cuda.h"

namespace ts::gpu {

/// Times the kernels on `count` elements in device memory, a multiple of 2^15, beside a device-to-device copy of as
/// many bytes; then a whole diff from host memory. It prints a line for each.
void printTimings(Index count, int runs);

} // namespace ts::gpu
