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

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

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
        const auto weight = hn::Exp(d, hn::Max(hn::Sub(a, hn::Set(d, sums.maxX)), floor));
        massX = hn::Add(massX, weight);
        massY = hn::Add(massY, hn::Exp(d, hn::Max(hn::Sub(b, hn::Set(d, sums.maxY)), floor)));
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
