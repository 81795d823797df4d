// The steps of a scan, on whole vectors of doubles. Kernels.h defines each.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_SCAN_INL_H
#undef TS_SCAN_INL_H
#else
#define TS_SCAN_INL_H
#endif

#include "core/compute/Scan.h"
#include "core/cpu/Convert-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

inline void subtractVectors(DifferenceRule rule, const double* xs, const double* ys, std::size_t count,
                            double* HWY_RESTRICT out) {
    const Doubles d;
    const auto top = hn::Set(d, infinity);
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto x = hn::LoadU(d, xs + i);
        const auto y = hn::LoadU(d, ys + i);
        auto gap = hn::Sub(y, x);
        if (rule.kind != DifferenceKind::Signed)
            gap = hn::Abs(gap);
        if (rule.kind == DifferenceKind::Relative)
            gap = hn::IfThenElse(hn::And(hn::Lt(gap, top), hn::Gt(gap, hn::Zero(d))),
                                 hn::Div(gap, hn::Max(hn::Abs(x), hn::Abs(y))), gap);
        if (rule.agreementIsZero)
            gap = hn::IfThenZeroElse(hn::Or(hn::Eq(x, y), hn::And(hn::IsNaN(x), hn::IsNaN(y))), gap);
        hn::StoreU(gap, d, out + i);
    }
}

template <class V> HWY_INLINE V lower(V kept, V value) {
    return hn::IfThenElse(hn::Lt(value, kept), value, kept);
}

template <class V> HWY_INLINE V higherOrNan(V kept, V value) {
    return hn::IfThenElse(hn::Or(hn::Gt(value, kept), hn::IsNaN(value)), value, kept);
}

inline void foldVectors(const double* values, std::size_t count, double* HWY_RESTRICT low, double* HWY_RESTRICT high) {
    const Doubles d;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto value = hn::LoadU(d, values + i);
        hn::StoreU(lower(hn::LoadU(d, low + i), value), d, low + i);
        hn::StoreU(higherOrNan(hn::LoadU(d, high + i), value), d, high + i);
    }
}

/// `count` is at least one vector; the last vector overlaps the one before it.
inline Interval uniteVectors(const double* lows, const double* highs, std::size_t count) {
    const Doubles d;
    const std::size_t last = count - hn::Lanes(d);
    auto low = hn::LoadU(d, lows + last);
    auto high = hn::LoadU(d, highs + last);
    for (std::size_t i = 0; i < last; i += hn::Lanes(d)) {
        low = lower(low, hn::LoadU(d, lows + i));
        high = higherOrNan(high, hn::LoadU(d, highs + i));
    }
    return {laneMin(d, low), hn::AllFalse(d, hn::IsNaN(high)) ? laneMax(d, high) : std::nan("")};
}

template <class V> HWY_INLINE auto within(V value, Interval range) {
    return hn::And(hn::Ge(value, hn::Set(Doubles(), range.low)), hn::Le(value, hn::Set(Doubles(), range.high)));
}

inline Index matchVectors(Brush brush, const double* x, const double* y, const double* gaps, std::size_t count,
                          double* HWY_RESTRICT out) {
    const Doubles d;
    const double* firsts = brush.kind == Brush::Kind::Differences ? gaps : x;
    Index matches = 0;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        auto inside = within(hn::LoadU(d, firsts + i), brush.first);
        if (brush.kind == Brush::Kind::Values)
            inside = hn::Or(inside, within(hn::LoadU(d, y + i), brush.first));
        else if (brush.kind == Brush::Kind::Joint)
            inside = hn::And(inside, within(hn::LoadU(d, y + i), brush.second));
        matches += hn::CountTrue(d, inside);
        hn::StoreU(hn::IfThenElseZero(inside, hn::Set(d, 1.0)), d, out + i);
    }
    return matches;
}

inline void findVectorSlots(Bins bins, const double* values, std::size_t count, std::int32_t* HWY_RESTRICT out) {
    const Doubles d;
    const hn::Rebind<std::int32_t, Doubles> slots;
    const auto halfLow = hn::Set(d, bins.range.low / 2);
    const auto scale = hn::Set(d, bins.scale());
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto value = hn::LoadU(d, values + i);
        const auto place = hn::Mul(hn::Sub(hn::Mul(value, hn::Set(d, 0.5)), halfLow), scale);
        const auto slot = hn::IfThenElse(within(value, bins.range), hn::Min(place, hn::Set(d, bins.count - 1.0)),
                                         hn::Set(d, static_cast<double>(bins.count)));
        hn::StoreU(hn::DemoteTo(slots, slot), slots, out + i);
    }
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
