#pragma once

#include "gpu/kernels/Hadamard.h"

namespace ts::gpu {

/// The figures of one side of a rotation. Those of the rotated side are not finite if a value has overflowed.
struct OutlierPartial {
    Spread spread;
    double quantError = 0;
    /// Of the side before, in which they count as 0.
    Index nonFinite = 0;

    TS_PORTABLE void merge(const OutlierPartial& other) {
        spread.merge(other.spread);
        quantError += other.quantError;
        nonFinite += other.nonFinite;
    }
};

struct StudyOutputs {
    std::array<OutlierPartial*, 2> partials;
    /// For each side and channel, the bits of the largest magnitude as the rotation's resultType().
    std::array<Counter*, 2> channelMax;
};

/// Whether one kernel can do it all, reading each element once and writing none: a row must fit shared memory as
/// floats, and be one block if it is padded.
bool isFusable(const Queue& queue, const RotationPlan& plan);

/// Measures and quantises whole rows, rotates them, and does both again. Unless isFusable(), it needs the `buffers`
/// of launchRotation().
void launchStudy(const Queue& queue, const DeviceRotation& rotation, const RotationQuery& query,
                 const DeviceValues& rows, const StudyOutputs& outputs, std::array<void*, 2> buffers);

} // namespace ts::gpu
