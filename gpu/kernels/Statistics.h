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
    Index leftOut = 0;
    Index leftOutOnOneSide = 0;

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
        leftOut += other.leftOut;
        leftOutOnOneSide += other.leftOutOnOneSide;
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
                magnitudeSum,
                leftOut,
                leftOutOnOneSide};
    }

    /// Whether sums that were taken in this precision can be trusted.
    bool isTame(Precision precision) const {
        if (!std::isfinite(spread.moments.count))
            return false;
        if (leastMagnitude == infinity)
            return true;
        if (precision == Precision::Single)
            return fmax(-low, high) < 1e15 && (low == high || high - low > 1e-10);
        return gpu::isTame(leastMagnitude) && gpu::isTame(fmax(-low, high));
    }
};

void launchStats(const Queue& queue, const DeviceValues& values, Precision precision, StatsPartial* partials);
void launchForecast(const Queue& queue, const DeviceValues& values, const ForecastRequest& request, Forecast* partials);

} // namespace ts::gpu
