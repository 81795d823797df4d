// The precision forecast of a block of doubles.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_FORECAST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_FORECAST_INL_H
#undef TS_FORECAST_INL_H
#else
#define TS_FORECAST_INL_H
#endif

#include "core/compute/Forecast.h"
#include "core/cpu/Convert-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

inline Forecast forecastVectors(const ForecastRequest& request, const double* HWY_RESTRICT values, std::size_t count) {
    const Doubles d;
    Forecast counts;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto magnitude = hn::Abs(hn::LoadU(d, values + i));
        const auto scaled = hn::Mul(magnitude, hn::Set(d, request.factor));
        const auto flushLimit = hn::Set(d, request.range.flushesUpTo);
        counts.overflow += hn::CountTrue(d, hn::And(hn::Ge(scaled, hn::Set(d, request.range.overflowsFrom)),
                                                    hn::Lt(magnitude, hn::Set(d, infinity))));
        counts.flush += hn::CountTrue(d, hn::And(hn::Le(scaled, flushLimit), hn::Gt(magnitude, hn::Zero(d))));
        counts.subnormal +=
            hn::CountTrue(d, hn::And(hn::Gt(scaled, flushLimit), hn::Lt(scaled, hn::Set(d, request.range.normalFrom))));
    }
    return counts;
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
