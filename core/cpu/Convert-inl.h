// Stored values to float or double. Highway's own f16 conversion loses infinity and NaN below AVX2, hence the integers.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_CONVERT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_CONVERT_INL_H
#undef TS_CONVERT_INL_H
#else
#define TS_CONVERT_INL_H
#endif

#include "core/compute/Chunks.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::ScalableTag<double>;

/// From the bits of f16 values.
template <class D, class V> HWY_INLINE auto fromHalves(D d, V halves) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), halves));
#else
    const hn::RebindToUnsigned<D> du;
    const hn::RebindToSigned<D> di;
    const auto bits = hn::PromoteTo(du, halves);
    const auto magnitude = hn::BitCast(di, hn::And(bits, hn::Set(du, 0x7FFF)));
    const auto rebias =
        hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x7C00)), hn::Set(di, 112 << 23), hn::Set(di, 224 << 23));
    const auto normal = hn::Add(hn::ShiftLeft<13>(magnitude), rebias);
    const auto subnormal = hn::BitCast(di, hn::Mul(hn::ConvertTo(d, magnitude), hn::Set(d, 0x1p-24F)));
    const auto value = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x400)), subnormal, normal);
    return hn::CopySignToAbs(hn::BitCast(d, value), hn::BitCast(d, hn::ShiftLeft<16>(bits)));
#endif
}

/// One vector of floats from f32, f16 or bf16, from the element at this index.
template <DType type, class D> HWY_INLINE auto loadFloats(D d, const std::byte* values, std::size_t index) {
    if constexpr (type == DType::F32) {
        return hn::LoadU(d, reinterpret_cast<const float*>(values) + index);
    } else {
        const auto bits =
            hn::LoadU(hn::Rebind<std::uint16_t, D>(), reinterpret_cast<const std::uint16_t*>(values) + index);
        if constexpr (type == DType::BF16)
            return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), bits)));
        else
            return fromHalves(d, bits);
    }
}

/// Calls `work` with the types of two sides that are each f32 or bf16, as constants. The hottest loops read those
/// where they lie.
template <class Work> HWY_INLINE auto withFloatTypes(DType x, DType y, Work work) {
    constexpr std::integral_constant<DType, DType::F32> wide;
    constexpr std::integral_constant<DType, DType::BF16> narrow;
    if (x == DType::F32)
        return y == DType::F32 ? work(wide, wide) : work(wide, narrow);
    return y == DType::F32 ? work(narrow, wide) : work(narrow, narrow);
}

/// Converts whole vectors and returns how many elements that was.
template <DType type, class T> std::size_t convertVectors(Values values, T* HWY_RESTRICT out) {
    const hn::ScalableTag<T> d;
    const hn::Rebind<float, decltype(d)> floats;
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= values.count; i += hn::Lanes(d)) {
        const auto vector = loadFloats<type>(floats, values.data, i);
        if constexpr (sizeof(T) == sizeof(float))
            hn::StoreU(vector, d, out + i);
        else
            hn::StoreU(hn::PromoteTo(d, vector), d, out + i);
    }
    return i;
}

template <class T> void convert(Values values, T* out) {
    const std::size_t done = values.type == DType::F32    ? convertVectors<DType::F32>(values, out)
                             : values.type == DType::F16  ? convertVectors<DType::F16>(values, out)
                             : values.type == DType::BF16 ? convertVectors<DType::BF16>(values, out)
                                                          : 0;
    if (done < values.count)
        decode(values.part(done, values.count - done), out + done);
}

/// Whether loadFloats() can be given these in withFloatTypes().
inline bool isReadInPlace(Values values) {
    return (values.type == DType::F32 || values.type == DType::BF16) &&
           reinterpret_cast<std::uintptr_t>(values.data) % sizeOf(values.type) == 0;
}

/// The values as floats, in the buffer unless they are floats already.
inline const float* asFloats(Values values, ChunkBuffer& buffer) {
    if (values.type == DType::F32 && reinterpret_cast<std::uintptr_t>(values.data) % sizeof(float) == 0)
        return reinterpret_cast<const float*>(values.data);
    auto* floats = reinterpret_cast<float*>(buffer.reserve(DType::F32, static_cast<Index>(values.count)));
    convert(values, floats);
    return floats;
}

template <class D, class V> HWY_INLINE auto laneSum(D d, V v) {
    return hn::GetLane(hn::SumOfLanes(d, v));
}

/// Highway's emulated target starts its search from the largest finite number, and so misses lanes that are all
/// infinite.
template <class D> bool isEmulatedAndUniform(D d, hn::Vec<D> v) {
    return HWY_TARGET == HWY_EMU128 && hn::AllTrue(d, hn::Eq(v, hn::Set(d, hn::GetLane(v))));
}

template <class D, class V> HWY_INLINE auto laneMin(D d, V v) {
    return hn::GetLane(isEmulatedAndUniform(d, v) ? v : hn::MinOfLanes(d, v));
}

template <class D, class V> HWY_INLINE auto laneMax(D d, V v) {
    return hn::GetLane(isEmulatedAndUniform(d, v) ? v : hn::MaxOfLanes(d, v));
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
