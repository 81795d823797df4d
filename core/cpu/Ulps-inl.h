// The steps of a narrower format between two values.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_ULPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_ULPS_INL_H
#undef TS_ULPS_INL_H
#else
#define TS_ULPS_INL_H
#endif

#include "core/cpu/Convert-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

/// For vectors of T, which is float or double.
template <class T> struct Ordinals {
    using D = hn::ScalableTag<T>;
    using SignedBits = hwy::MakeSigned<T>;
    static constexpr int mantissaBits = std::numeric_limits<T>::digits - 1;
    static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;

    /// The constants that turn a value of T into its ordinal in a format (see ordinalIn).
    struct Rounding {
        T largest = 0;
        T leastNormal = 0;
        T magic = 0; ///< added to a subnormal of the format, it leaves the ordinal in the low bits
        int shift = 0;
        SignedBits belowHalf = 0;
        SignedBits tieBit = 0;
        SignedBits rebias = 0;
    };

    static Rounding roundingTo(const FloatFormat& format) {
        const int shift = mantissaBits - format.mantissaBits;
        return {.largest = static_cast<T>(format.largest),
                .leastNormal = std::ldexp(T{1}, format.minExponent),
                .magic = std::ldexp(T{1}, format.minExponent + shift),
                .shift = shift,
                .belowHalf = shift > 0 ? (SignedBits{1} << (shift - 1)) - 1 : 0,
                .tieBit = shift > 0 ? 1 : 0,
                .rebias = SignedBits{bias + format.minExponent - 1} << format.mantissaBits};
    }

    template <class V> static HWY_INLINE auto ordinals(V value, const Rounding& rounding) {
        const D d;
        const hn::RebindToSigned<D> di;
        const auto magnitude = hn::Min(hn::Abs(value), hn::Set(d, rounding.largest));
        const auto bits = hn::BitCast(di, magnitude);
        const auto odd = hn::And(shiftRight(bits, rounding.shift), hn::Set(di, rounding.tieBit));
        const auto normal = shiftRight(hn::Add(hn::Add(bits, hn::Set(di, rounding.belowHalf)), odd), rounding.shift);
        const auto magic = hn::Set(d, rounding.magic);
        const auto steps = hn::IfThenElse(hn::RebindMask(di, hn::Lt(magnitude, hn::Set(d, rounding.leastNormal))),
                                          hn::Sub(hn::BitCast(di, hn::Add(magnitude, magic)), hn::BitCast(di, magic)),
                                          hn::Sub(normal, hn::Set(di, rounding.rebias)));
        const auto sign = hn::BroadcastSignBit(hn::BitCast(di, value));
        return hn::Sub(hn::Xor(steps, sign), sign);
    }

    template <class V> static HWY_INLINE V shiftRight(V bits, int count) {
        return hn::BitCast(hn::RebindToSigned<D>(),
                           hn::ShiftRightSame(hn::BitCast(hn::RebindToUnsigned<D>(), bits), count));
    }

    /// In steps of T itself.
    template <class V> static HWY_INLINE auto distanceOfBits(V x, V y) {
        const hn::RebindToSigned<D> di;
        const auto a = hn::BitCast(di, hn::Abs(x));
        const auto b = hn::BitCast(di, hn::Abs(y));
        const auto areOpposite = hn::Lt(hn::BitCast(di, hn::Xor(x, y)), hn::Zero(di));
        return hn::BitCast(hn::RebindToUnsigned<D>(),
                           hn::IfThenElse(areOpposite, hn::Add(a, b), hn::Abs(hn::Sub(a, b))));
    }
};

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
