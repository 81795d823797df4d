// The positions whose error is large for their row.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_SURVEY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_SURVEY_INL_H
#undef TS_SURVEY_INL_H
#else
#define TS_SURVEY_INL_H
#endif

#include "core/compute/Chunks.h"
#include "core/compute/Kernels.h"
#include "core/cpu/Convert-inl.h"

#include <bit>

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

/// Writes the sum of squares of each of so many rows, and adds their squares to `columns` unless that is null.
template <DType type, std::size_t rows>
HWY_INLINE void sumSquares(const std::byte* x, std::size_t length, float* HWY_RESTRICT sums,
                           float* HWY_RESTRICT columns) {
    std::fill_n(sums, rows, 0.0F);
    std::size_t i = 0;
    const auto loop = [&](auto d) HWY_ATTR {
        std::array<hn::Vec<decltype(d)>, rows> own;
        own.fill(hn::Zero(d));
        for (; i + hn::Lanes(d) <= length; i += hn::Lanes(d)) {
            auto column = hn::Zero(d);
#pragma GCC unroll 4
            for (std::size_t row = 0; row < rows; ++row) {
                const auto value = loadFloats<type>(d, x, row * length + i);
                const auto square = hn::Mul(value, value);
                own[row] = hn::Add(own[row], square);
                column = row == 0 ? square : hn::Add(column, square);
            }
            if (columns)
                hn::StoreU(hn::Add(column, hn::LoadU(d, columns + i)), d, columns + i);
        }
#pragma GCC unroll 4
        for (std::size_t row = 0; row < rows; ++row)
            sums[row] += laneSum(d, own[row]);
    };
    loop(hn::ScalableTag<float>());
    if (i < length)
        loop(hn::CappedTag<float, 1>());
}

template <DType xType, DType yType> struct SurveyedRow {
    const std::byte* x;
    const std::byte* y;
    Index first;
    /// The RMS of x.
    float size;

    std::pair<float, float> valuesAt(std::size_t i) const {
        const hn::CappedTag<float, 1> d;
        return {hn::GetLane(loadFloats<xType>(d, x, i)), hn::GetLane(loadFloats<yType>(d, y, i))};
    }
    Survey::Point pointAt(std::size_t i) const {
        const auto [a, b] = valuesAt(i);
        return {first + static_cast<Index>(i), std::abs(b - a), std::max({std::abs(a), std::abs(b), size})};
    }
    bool isBaselineZero(std::size_t length) const {
        std::size_t i = 0;
        while (i < length && valuesAt(i).first == 0)
            ++i;
        return i == length;
    }

    /// Above 0 where the error is above the floor.
    template <class D> HWY_INLINE auto excessAt(D d, std::size_t i, float floor) const {
        const auto a = loadFloats<xType>(d, x, i);
        const auto b = loadFloats<yType>(d, y, i);
        const hn::RebindToSigned<D> di; // integers order magnitudes too, on more of the CPU's units
        const auto scale = hn::Max(hn::Max(hn::BitCast(di, hn::Abs(a)), hn::BitCast(di, hn::Abs(b))),
                                   hn::BitCast(di, hn::Set(d, size)));
        return hn::BitCast(di, hn::NegMulAdd(hn::BitCast(d, scale), hn::Set(d, floor), hn::Abs(hn::Sub(b, a))));
    }

    /// Goes on from `i` in steps of so many vectors, and returns where they end.
    template <std::size_t vectors, class D>
    HWY_INLINE std::size_t addWorst(D d, std::size_t i, std::size_t length, Survey& survey) const {
        const hn::RebindToSigned<D> di;
        const SurveyedRow row = *this; // a copy, so that it stays in registers
        for (float floor = survey.floor; i + vectors * hn::Lanes(d) <= length; i += vectors * hn::Lanes(d)) {
            std::array<hn::Vec<decltype(di)>, vectors> excess;
            auto most = hn::Zero(di);
#pragma GCC unroll 4
            for (std::size_t vector = 0; vector < vectors; ++vector)
                most = hn::Max(most, excess[vector] = row.excessAt(d, i + vector * hn::Lanes(d), floor));
            if (HWY_LIKELY(hn::AllFalse(di, hn::Gt(most, hn::Zero(di)))))
                continue;
            std::uint64_t lanes = 0;
#pragma GCC unroll 4
            for (std::size_t vector = 0; vector < vectors; ++vector) {
                std::uint64_t own = 0;
                hn::StoreMaskBits(di, hn::Gt(excess[vector], hn::Zero(di)), reinterpret_cast<std::uint8_t*>(&own));
                lanes |= own << vector * hn::Lanes(d);
            }
            for (; lanes != 0; lanes &= lanes - 1)
                survey.addWorst(row.pointAt(i + std::countr_zero(lanes)));
            floor = survey.floor;
        }
        return i;
    }

    void addWorst(std::size_t length, Survey& survey) const {
        const hn::CappedTag<float, 16> d;
        const std::size_t whole = addWorst<1>(d, addWorst<4>(d, 0, length, survey), length, survey);
        addWorst<1>(hn::CappedTag<float, 1>(), whole, length, survey);
    }
};

template <DType xType, DType yType>
void surveyRows(Values x, Values y, Index first, const DiffSettings& settings, double largestGap, Survey& survey) {
    const auto length = static_cast<std::size_t>(settings.rowLength);
    float* const columns = survey.isDetailed() ? survey.columnSquares.data() : nullptr;
    const std::size_t xSize = sizeOf(xType);
    const std::size_t ySize = sizeOf(yType);
    std::array<float, 4> squares{};
    for (std::size_t start = 0, summed = 0, at = 0; start < y.count; start += length, ++at) {
        if (at == summed) {
            at = 0;
            summed = start + squares.size() * length <= y.count ? squares.size() : 1;
            summed == 1 ? sumSquares<xType, 1>(x.data + start * xSize, length, squares.data(), columns)
                        : sumSquares<xType, 4>(x.data + start * xSize, length, squares.data(), columns);
        }
        const SurveyedRow<xType, yType> row{x.data + start * xSize, y.data + start * ySize,
                                            first + static_cast<Index>(start),
                                            std::sqrt(squares[at] / static_cast<float>(length))};
        const bool isInRange = row.size > 1e-15F && row.size < 1e15F; // or else squares may have left float's
        if (!isInRange && largestGap > 0 && !row.isBaselineZero(length)) {
            // It adds the row to the columns again, which changes nothing unless they are out of range too.
            Kernels().addSurvey(x.part(start, length), y.part(start, length), row.first, settings, infinity, survey);
            continue;
        }
        if (largestGap > survey.floor * row.size)
            row.addWorst(length, survey);
        survey.forEachSampled(row.first, row.first + settings.rowLength, [&](Index position) HWY_ATTR {
            if (const std::size_t i = position - row.first; row.valuesAt(i) != std::pair(0.0F, 0.0F))
                survey.sample.push_back(row.pointAt(i));
        });
    }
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

/// Both must fit a float, and be finite but for masks.
inline void addSurveyVectors(Values x, Values y, Index first, const DiffSettings& settings, double largestGap,
                             Survey& survey) {
    thread_local std::array<ChunkBuffer, 2> buffers;
    const auto replace = [](Values& values, const float* floats) {
        values = {reinterpret_cast<const std::byte*>(floats), DType::F32, values.count};
    };
    if (settings.omission.hasMasks()) {
        const auto [xs, ys] = unmasked(x, y, static_cast<float>(settings.omission.maskBelow), buffers);
        replace(x, xs);
        replace(y, ys);
    }
    if (!isReadInPlace(x))
        replace(x, asFloats(x, buffers[0]));
    if (!isReadInPlace(y))
        replace(y, asFloats(y, buffers[1]));
    withFloatTypes(x.type, y.type, [&](auto xType, auto yType) HWY_ATTR {
        surveyRows<xType.value, yType.value>(x, y, first, settings, largestGap, survey);
    });
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
