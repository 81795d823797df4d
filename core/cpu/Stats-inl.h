// Statistics of a block of doubles.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_STATS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_STATS_INL_H
#undef TS_STATS_INL_H
#else
#define TS_STATS_INL_H
#endif

#include "core/compute/Stats.h"
#include "core/cpu/Convert-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

/// The counts, extremes and sums. Unless `masked`, a value that is not finite makes magnitudeSum not finite.
template <bool masked> Stats sumVectors(const double* HWY_RESTRICT values, std::size_t count) {
    const Doubles d;
    const auto top = hn::Set(d, infinity);
    const auto bottom = hn::Set(d, -infinity);
    auto low = top;
    auto high = bottom;
    auto least = top;
    auto sum = hn::Zero(d);
    auto magnitudes = hn::Zero(d);
    Stats stats;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        auto value = hn::LoadU(d, values + i);
        stats.zeros += hn::CountTrue(d, hn::Eq(value, hn::Zero(d)));
        if constexpr (masked) {
            const auto finite = hn::Lt(hn::Abs(value), top);
            stats.nan += hn::CountTrue(d, hn::IsNaN(value));
            stats.positiveInf += hn::CountTrue(d, hn::Eq(value, top));
            stats.negativeInf += hn::CountTrue(d, hn::Eq(value, bottom));
            low = hn::Min(low, hn::IfThenElse(finite, value, top));
            high = hn::Max(high, hn::IfThenElse(finite, value, bottom));
            value = hn::IfThenElseZero(finite, value);
        } else {
            low = hn::Min(low, value);
            high = hn::Max(high, value);
        }
        sum = hn::Add(sum, value);
        magnitudes = hn::Add(magnitudes, hn::Abs(value));
        least = hn::Min(least, hn::IfThenElse(hn::Eq(value, hn::Zero(d)), top, hn::Abs(value)));
    }
    stats.finite = static_cast<Index>(count) - stats.nonFinite();
    stats.low = laneMin(d, low);
    stats.high = laneMax(d, high);
    stats.leastMagnitude = laneMin(d, least);
    stats.magnitudeSum = laneSum(d, magnitudes);
    stats.centre = laneSum(d, sum) / static_cast<double>(std::max<Index>(stats.finite, 1));
    return stats;
}

/// Adds whole vectors, or returns false and adds nothing if their squares would leave the range of a double.
inline bool addVectorStats(const double* HWY_RESTRICT values, std::size_t count, Stats& total) {
    Stats stats = sumVectors<false>(values, count);
    if (!std::isfinite(stats.magnitudeSum))
        stats = sumVectors<true>(values, count);
    const double largest = stats.largestMagnitude();
    if (largest > 1e150 || (largest > 0 && largest < 1e-120))
        return false;
    if (stats.low == stats.high) {
        stats.centre = stats.low;
    } else if (stats.finite > 0) {
        const Doubles d;
        const auto centre = hn::Set(d, static_cast<double>(stats.centre));
        auto gaps = hn::Zero(d);
        auto squares = hn::Zero(d);
        for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
            auto gap = hn::Sub(hn::LoadU(d, values + i), centre);
            gap = hn::IfThenElseZero(hn::Lt(hn::Abs(gap), hn::Set(d, infinity)), gap);
            gaps = hn::Add(gaps, gap);
            squares = hn::MulAdd(gap, gap, squares);
        }
        // The gaps add up to the rounding error of the first mean.
        const Wide correction = static_cast<Wide>(laneSum(d, gaps)) / stats.finite;
        stats.centre += correction;
        stats.spread = std::max<Wide>(laneSum(d, squares) - correction * correction * stats.finite, 0);
    }
    total.merge(stats);
    return true;
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
