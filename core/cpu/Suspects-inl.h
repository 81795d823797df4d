// The count of positions whose error is large for their row.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_SUSPECTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_SUSPECTS_INL_H
#undef TS_SUSPECTS_INL_H
#else
#define TS_SUSPECTS_INL_H
#endif

#include "core/compute/Chunks.h"
#include "core/compute/Kernels.h"
#include "core/cpu/Convert-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

inline const float* asFloats(Values values, ChunkBuffer& buffer) {
    if (values.type == DType::F32 && reinterpret_cast<std::uintptr_t>(values.data) % sizeof(float) == 0)
        return reinterpret_cast<const float*>(values.data);
    auto* floats = reinterpret_cast<float*>(buffer.reserve(DType::F32, static_cast<Index>(values.count)));
    convert(values, floats);
    return floats;
}

inline float sumOfSquares(const float* values, std::size_t count) {
    const hn::ScalableTag<float> d;
    auto even = hn::Zero(d);
    auto odd = even;
    std::size_t i = 0;
    for (; i + 2 * hn::Lanes(d) <= count; i += 2 * hn::Lanes(d)) {
        const auto first = hn::LoadU(d, values + i);
        const auto second = hn::LoadU(d, values + i + hn::Lanes(d));
        even = hn::MulAdd(first, first, even);
        odd = hn::MulAdd(second, second, odd);
    }
    float total = laneSum(d, hn::Add(even, odd));
    for (; i < count; ++i)
        total += values[i] * values[i];
    return total;
}

inline Index countAbove(const float* x, const float* y, std::size_t count, float size, float limit) {
    const hn::ScalableTag<float> d;
    Index found = 0;
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
        const auto a = hn::LoadU(d, x + i);
        const auto b = hn::LoadU(d, y + i);
        const auto scale = hn::Max(hn::Max(hn::Abs(a), hn::Abs(b)), hn::Set(d, size));
        found += hn::CountTrue(d, hn::Gt(hn::Abs(hn::Sub(b, a)), hn::Mul(scale, hn::Set(d, limit))));
    }
    for (; i < count; ++i)
        found += std::abs(y[i] - x[i]) > limit * std::max({std::abs(x[i]), std::abs(y[i]), size});
    return found;
}

/// Copies of both as floats, with 0 wherever either is a mask.
inline std::pair<const float*, const float*> unmasked(Values x, Values y, float maskBelow,
                                                      std::array<ChunkBuffer, 2>& buffers) {
    const hn::ScalableTag<float> d;
    const auto room = static_cast<Index>(x.count + hn::Lanes(d));
    auto* xs = reinterpret_cast<float*>(buffers[0].reserve(DType::F32, room));
    auto* ys = reinterpret_cast<float*>(buffers[1].reserve(DType::F32, room));
    convert(x, xs);
    convert(y, ys);
    for (std::size_t i = 0; i < x.count; i += hn::Lanes(d)) {
        const auto a = hn::LoadU(d, xs + i);
        const auto b = hn::LoadU(d, ys + i);
        const auto isMasked = hn::Le(hn::Min(a, b), hn::Set(d, maskBelow));
        hn::StoreU(hn::IfThenZeroElse(isMasked, a), d, xs + i);
        hn::StoreU(hn::IfThenZeroElse(isMasked, b), d, ys + i);
    }
    return {xs, ys};
}

/// Both must fit a float, and be finite but for masks. Most rows are cleared by `largestGap` alone.
inline Index countSuspectVectors(Values x, Values y, const DiffSettings& settings, double largestGap) {
    thread_local std::array<ChunkBuffer, 2> buffers;
    const auto length = static_cast<std::size_t>(settings.rowLength);
    auto [xs, ys] = settings.omission.hasMasks()
                        ? unmasked(x, y, static_cast<float>(settings.omission.maskBelow), buffers)
                        : std::pair<const float*, const float*>(asFloats(x, buffers[0]), nullptr);
    Index found = 0;
    for (std::size_t first = 0; first < x.count; first += length) {
        const float size = std::sqrt(sumOfSquares(xs + first, length) / static_cast<float>(length));
        if (!(size > 1e-15F && size < 1e15F)) { // squares may have left float's range
            found += Kernels().countSuspects(x.part(first, length), y.part(first, length), settings, infinity);
        } else if (largestGap > settings.suspectLimit * size) {
            ys = ys ? ys : asFloats(y, buffers[1]);
            found += countAbove(xs + first, ys + first, length, size, static_cast<float>(settings.suspectLimit));
        }
    }
    return found;
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
