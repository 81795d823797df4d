#pragma once

#include "core/compute/Quantiser.h"
#include "gpu/kernels/Launch.h"

namespace ts::gpu {

/// The figures of one side of a rotation, in which what is not finite counts as 0.
struct OutlierPartial {
    Spread spread;
    double quantError = 0;
    Index nonFinite = 0;
    /// The values that the sums cannot be trusted with.
    Index untame = 0;

    TS_PORTABLE void merge(const OutlierPartial& other) {
        spread.merge(other.spread);
        quantError += other.quantError;
        nonFinite += other.nonFinite;
        untame += other.untame;
    }
};

/// Adds all but the quantisation error, and raises `channelMax`, which holds the bits of doubles.
void launchOutliers(const Queue& queue, const DeviceValues& rows, Index dim, Counter* channelMax,
                    OutlierPartial* partials);
void launchQuantError(const Queue& queue, const DeviceValues& rows, Index dim, const Quantiser& quantiser,
                      double tensorMax, OutlierPartial* partials);

} // namespace ts::gpu
