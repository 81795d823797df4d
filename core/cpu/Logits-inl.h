// The sums behind the softmax of two runs of logits.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_LOGITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_LOGITS_INL_H
#undef TS_LOGITS_INL_H
#else
#define TS_LOGITS_INL_H
#endif

#include "core/compute/LogitSums.h"
#include "core/cpu/Convert-inl.h"

#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

/// e^x for x from -700 to 0, within 1e-14. It takes a third of the time of Highway's, which has every x to serve.
HWY_INLINE auto exponential(hn::Vec<Doubles> x) {
    const Doubles d;
    const hn::RebindToUnsigned<Doubles> du;
    const auto rounder = hn::Set(d, 0x1.8p52); // a sum with it has the nearest integer in its low bits
    const auto octaves = hn::MulAdd(x, hn::Set(d, std::numbers::log2e), rounder);
    const auto rest = hn::NegMulAdd(hn::Sub(octaves, rounder), hn::Set(d, std::numbers::ln2), x);
    auto series = hn::Set(d, 1 / 39'916'800.0);
#pragma GCC unroll 11
    for (const double factorial : {3'628'800, 362'880, 40'320, 5040, 720, 120, 24, 6, 2, 1, 1})
        series = hn::MulAdd(series, rest, hn::Set(d, 1 / factorial));
    return hn::BitCast(d, hn::Add(hn::BitCast(du, series), hn::ShiftLeft<52>(hn::BitCast(du, octaves))));
}

/// Of whole vectors. Nothing if a value is a mask or is not finite.
inline std::optional<LogitSums> logitVectors(const double* x, const double* y, std::size_t count, double shift,
                                             double maskBelow) {
    const Doubles d;
    auto maxX = hn::Set(d, -infinity);
    auto maxY = maxX;
    auto least = hn::Set(d, infinity);
    auto sumX = hn::Zero(d);
    auto sumY = sumX;
    auto sumD = sumX;
    auto squares = sumX;
    auto sumDD = sumX;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto a = hn::LoadU(d, x + i);
        const auto b = hn::LoadU(d, y + i);
        const auto gap = hn::Sub(hn::Sub(b, a), hn::Set(d, shift));
        maxX = hn::Max(maxX, a);
        maxY = hn::Max(maxY, b);
        least = hn::Min(least, hn::Min(a, b));
        sumX = hn::Add(sumX, a);
        sumY = hn::Add(sumY, b);
        sumD = hn::Add(sumD, gap);
        squares = hn::Add(squares, hn::MulAdd(a, a, hn::Mul(b, b)));
        sumDD = hn::MulAdd(gap, gap, sumDD);
    }
    LogitSums sums{.maxX = laneMax(d, maxX),
                   .maxY = laneMax(d, maxY),
                   .count = static_cast<double>(count),
                   .sumX = laneSum(d, sumX),
                   .sumY = laneSum(d, sumY),
                   .sumD = laneSum(d, sumD),
                   .sumSquares = laneSum(d, squares),
                   .sumDD = laneSum(d, sumDD)};
    if (!std::isfinite(sums.sumSquares) || laneMin(d, least) <= maskBelow)
        return std::nullopt;

    const auto floor = hn::Set(d, -700.0); // subnormals are slow, and add nothing
    auto massX = hn::Zero(d);
    auto massY = massX;
    auto weightedGap = massX;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto a = hn::LoadU(d, x + i);
        const auto b = hn::LoadU(d, y + i);
        const auto weight = exponential(hn::Max(hn::Sub(a, hn::Set(d, sums.maxX)), floor));
        massX = hn::Add(massX, weight);
        massY = hn::Add(massY, exponential(hn::Max(hn::Sub(b, hn::Set(d, sums.maxY)), floor)));
        weightedGap = hn::MulAdd(weight, hn::Sub(a, b), weightedGap);
    }
    sums.massX = laneSum(d, massX);
    sums.massY = laneSum(d, massY);
    sums.weightedGap = laneSum(d, weightedGap);
    return sums;
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
