#pragma once

#include "core/compute/Forecast.h"
#include "gpu/kernels/Launch.h"

namespace ts::gpu {

struct StatsPartial {
    Spread spread;
    double low = infinity;
    double high = -infinity;
    double leastMagnitude = infinity;
    double magnitudeSum = 0;
    Index nan = 0;
    Index positiveInf = 0;
    Index negativeInf = 0;
    Index zeros = 0;

    TS_PORTABLE void merge(const StatsPartial& other) {
        spread.merge(other.spread);
        low = fmin(low, other.low);
        high = fmax(high, other.high);
        leastMagnitude = fmin(leastMagnitude, other.leastMagnitude);
        magnitudeSum += other.magnitudeSum;
        nan += other.nan;
        positiveInf += other.positiveInf;
        negativeInf += other.negativeInf;
        zeros += other.zeros;
    }

    Stats stats() const {
        const Moments<Wide> moments = spread.absolute();
        return {static_cast<Index>(moments.count),
                nan,
                positiveInf,
                negativeInf,
                zeros,
                low,
                high,
                leastMagnitude,
                moments.mean,
                moments.m2,
                magnitudeSum};
    }

    /// Whether the sums can be trusted.
    bool isTame() const {
        return leastMagnitude == infinity || (gpu::isTame(leastMagnitude) && gpu::isTame(fmax(-low, high)));
    }
};

void launchStats(const Queue& queue, const DeviceValues& values, StatsPartial* partials);
void launchForecast(const Queue& queue, const DeviceValues& values, const ForecastRequest& request, Forecast* partials);

} // namespace ts::gpu
