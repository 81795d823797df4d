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

/// e^x for an x that is at most 0 and gives no subnormal: within 1e-13 in double, and 3e-7 in float. It takes a third
/// of the time of Highway's, which has every x to serve.
template <class D> HWY_INLINE auto exponential(D d, hn::Vec<D> x) {
    using T = hn::TFromD<D>;
    constexpr int mantissaBits = std::numeric_limits<T>::digits - 1;
    constexpr std::array factorials{1, 1, 2, 6, 24, 120, 720, 5040, 40'320, 362'880, 3'628'800, 39'916'800};
    constexpr int degree = sizeof(T) == sizeof(float) ? 6 : 11;
    const hn::RebindToUnsigned<D> du;
    // A sum with this has the nearest integer in its low bits.
    const auto rounder = hn::Set(d, static_cast<T>(std::uint64_t{3} << (mantissaBits - 1)));
    const auto octaves = hn::MulAdd(x, hn::Set(d, std::numbers::log2e_v<T>), rounder);
    const auto rest = hn::NegMulAdd(hn::Sub(octaves, rounder), hn::Set(d, std::numbers::ln2_v<T>), x);
    auto series = hn::Set(d, T{1} / factorials[degree]);
#pragma GCC unroll 11
    for (int power = degree - 1; power >= 0; --power)
        series = hn::MulAdd(series, rest, hn::Set(d, T{1} / static_cast<T>(factorials[power])));
    return hn::BitCast(d, hn::Add(hn::BitCast(du, series), hn::ShiftLeft<mantissaBits>(hn::BitCast(du, octaves))));
}

/// The three sums of LogitSums that are weighted, in vectors of D.
template <class D> struct Masses {
    hn::Vec<D> ofX;
    hn::Vec<D> ofY;
    hn::Vec<D> weightedGap;

    static HWY_INLINE Masses none() { return {hn::Zero(D()), hn::Zero(D()), hn::Zero(D())}; }

    HWY_INLINE void add(hn::Vec<D> x, hn::Vec<D> y, hn::Vec<D> maxX, hn::Vec<D> maxY) {
        const D d;
        const auto floor = hn::Set(d, sizeof(hn::TFromD<D>) == sizeof(float) ? -60 : -700); // subnormals are slow
        const auto weight = exponential(d, hn::Max(hn::Sub(x, maxX), floor));
        ofX = hn::Add(ofX, weight);
        ofY = hn::Add(ofY, exponential(d, hn::Max(hn::Sub(y, maxY), floor)));
        weightedGap = hn::MulAdd(weight, hn::Sub(x, y), weightedGap);
    }

    HWY_INLINE void addTo(LogitSums& sums) const {
        sums.massX += laneSum(D(), ofX);
        sums.massY += laneSum(D(), ofY);
        sums.weightedGap += laneSum(D(), weightedGap);
    }
};

/// All but the masses. The values are summed as distances from the first, so that a large mean does not cancel.
template <class T>
std::optional<LogitSums> unweightedSums(const T* x, const T* y, std::size_t count, double shift, double maskBelow) {
    const hn::ScalableTag<T> d;
    const auto pivotX = hn::Set(d, x[0]);
    const auto pivotY = hn::Set(d, y[0]);
    auto maxX = pivotX, maxY = pivotY, least = pivotX;
    auto sumX = hn::Zero(d), sumY = sumX, sumD = sumX, squares = sumX, sumDD = sumX;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto a = hn::LoadU(d, x + i);
        const auto b = hn::LoadU(d, y + i);
        const auto gap = hn::Sub(hn::Sub(b, a), hn::Set(d, static_cast<T>(shift)));
        const auto fromX = hn::Sub(a, pivotX);
        const auto fromY = hn::Sub(b, pivotY);
        maxX = hn::Max(maxX, a);
        maxY = hn::Max(maxY, b);
        least = hn::Min(least, hn::Min(a, b));
        sumX = hn::Add(sumX, fromX);
        sumY = hn::Add(sumY, fromY);
        sumD = hn::Add(sumD, gap);
        squares = hn::Add(squares, hn::MulAdd(fromX, fromX, hn::Mul(fromY, fromY)));
        sumDD = hn::MulAdd(gap, gap, sumDD);
    }
    const auto n = static_cast<double>(count);
    const double beyondX = laneSum(d, sumX);
    const double beyondY = laneSum(d, sumY);
    const LogitSums sums{.maxX = laneMax(d, maxX),
                         .maxY = laneMax(d, maxY),
                         .count = n,
                         .sumX = beyondX + n * x[0],
                         .sumY = beyondY + n * y[0],
                         .sumD = laneSum(d, sumD),
                         .sumSquares =
                             laneSum(d, squares) + x[0] * (2 * beyondX + n * x[0]) + y[0] * (2 * beyondY + n * y[0]),
                         .sumDD = laneSum(d, sumDD)};
    return std::isfinite(sums.sumSquares + sums.sumDD) && !(laneMin(d, least) <= maskBelow) ? std::optional(sums)
                                                                                            : std::nullopt;
}

/// These two are of whole vectors of floats, and give nothing if a value is a mask or is not finite.
inline std::optional<LogitSums> logitsInDoubles(Values baseline, Values target, double shift, double maskBelow) {
    thread_local std::array<ChunkBuffer, 2> buffers;
    auto* x = reinterpret_cast<double*>(buffers[0].reserve(DType::F64, static_cast<Index>(baseline.count)));
    auto* y = reinterpret_cast<double*>(buffers[1].reserve(DType::F64, static_cast<Index>(target.count)));
    convert(baseline, x);
    convert(target, y);
    std::optional<LogitSums> sums = unweightedSums(x, y, baseline.count, shift, maskBelow);
    if (!sums)
        return std::nullopt;
    const Doubles d;
    auto masses = Masses<Doubles>::none();
    for (std::size_t i = 0; i < baseline.count; i += hn::Lanes(d))
        masses.add(hn::Load(d, x + i), hn::Load(d, y + i), hn::Set(d, sums->maxX), hn::Set(d, sums->maxY));
    masses.addTo(*sums);
    return sums;
}

/// A divergence is a small difference of large sums, so the likely words are still weighed in doubles. The others, each
/// under a thousandth of the likeliest, move it by about 1e-8 at most.
inline std::optional<LogitSums> logitsInFloats(Values baseline, Values target, double shift, double maskBelow,
                                               const LogitSums& earlier) {
    thread_local std::array<ChunkBuffer, 2> buffers;
    const float* x = asFloats(baseline, buffers[0]);
    const float* y = asFloats(target, buffers[1]);
    std::optional<LogitSums> sums = unweightedSums(x, y, baseline.count, shift, maskBelow);
    if (!sums)
        return std::nullopt;
    const hn::ScalableTag<float> d;
    const Doubles wide;
    const hn::Rebind<float, Doubles> half;
    const auto likelyX = hn::Set(d, static_cast<float>(std::max(sums->maxX, earlier.maxX) - 7));
    const auto likelyY = hn::Set(d, static_cast<float>(std::max(sums->maxY, earlier.maxY) - 7));
    const auto maxX = hn::Set(d, static_cast<float>(sums->maxX));
    const auto maxY = hn::Set(d, static_cast<float>(sums->maxY));
    auto unlikely = Masses<decltype(hn::ScalableTag<float>())>::none();
    auto likely = Masses<Doubles>::none();
    for (std::size_t i = 0; i < baseline.count; i += hn::Lanes(d)) {
        const auto a = hn::LoadU(d, x + i);
        const auto b = hn::LoadU(d, y + i);
        if (hn::AllFalse(d, hn::Or(hn::Ge(a, likelyX), hn::Ge(b, likelyY))))
            unlikely.add(a, b, maxX, maxY);
        else
            for (std::size_t at = i; at < i + hn::Lanes(d); at += hn::Lanes(wide))
                likely.add(hn::PromoteTo(wide, hn::LoadU(half, x + at)), hn::PromoteTo(wide, hn::LoadU(half, y + at)),
                           hn::Set(wide, sums->maxX), hn::Set(wide, sums->maxY));
    }
    unlikely.addTo(*sums);
    likely.addTo(*sums);
    return sums;
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
