#pragma once

#include "core/compute/Rotation.h"
#include "gpu/kernels/Launch.h"

namespace ts::gpu {

/// A Rotation with its tables in device memory.
struct DeviceRotation {
    RotationPlan plan;
    /// Null without a seed.
    const float* signs = nullptr;
    const float* mixer = nullptr;
};

/// The size of each of the two buffers that rotating `count` elements needs. They are read in whole packs.
inline std::size_t rotationBytes(const RotationPlan& plan, Index count) {
    return (count / plan.block * plan.padded + packSize) * sizeOf(plan.resultType());
}

/// Rotates whole rows, and returns the result, which is in one of `buffers`.
///
/// f32, f16 and bf16 are read once and written once, if there is no padding and a block fits the chip: a power of two
/// up to 32768, or a family's block up to the size of shared memory. Everything else takes further passes.
DeviceValues launchRotation(const Queue& queue, const DeviceRotation& rotation, const DeviceValues& rows,
                            std::array<void*, 2> buffers);

} // namespace ts::gpu
