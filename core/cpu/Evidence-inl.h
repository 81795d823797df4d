// The sums that the detectors take over blocks of doubles.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_EVIDENCE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_EVIDENCE_INL_H
#undef TS_EVIDENCE_INL_H
#else
#define TS_EVIDENCE_INL_H
#endif

#include "core/compute/DetectorSums.h"
#include "core/cpu/Convert-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

/// Of whole rows. Each vector of columns is summed in registers, down all the rows.
inline void addColumnVectors(const double* x, const double* y, std::size_t count, bool skipsZeros,
                             std::span<LineSums> columns) {
    std::size_t column = 0;
    const auto loop = [&](auto d) HWY_ATTR {
        for (; column + hn::Lanes(d) <= columns.size(); column += hn::Lanes(d)) {
            auto n = hn::Zero(d), sumX = n, sumD = n, xx = n, xd = n, dd = n;
            const auto ofZeros = hn::Set(d, skipsZeros ? 0 : 1);
            for (std::size_t i = column; i < count; i += columns.size()) {
                const auto a = hn::LoadU(d, x + i);
                const auto b = hn::LoadU(d, y + i);
                const auto gap = hn::Sub(b, a);
                n = hn::Add(n, hn::IfThenElse(hn::Eq(hn::Or(a, b), hn::Zero(d)), ofZeros, hn::Set(d, 1)));
                sumX = hn::Add(sumX, a);
                sumD = hn::Add(sumD, gap);
                xx = hn::MulAdd(a, a, xx);
                xd = hn::MulAdd(a, gap, xd);
                dd = hn::MulAdd(gap, gap, dd);
            }
            std::array<std::array<double, hn::MaxLanes(Doubles())>, 6> lanes{};
            for (std::size_t sum = 0; const auto& vector : {n, sumX, sumD, xx, xd, dd})
                hn::StoreU(vector, d, lanes[sum++].data());
            for (std::size_t i = 0; i < hn::Lanes(d); ++i)
                columns[column + i] += {lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i], lanes[4][i], lanes[5][i]};
        }
    };
    loop(Doubles());
    loop(hn::CappedTag<double, 1>());
}

// The rest are of whole vectors.

inline double squaredDistanceOfVectors(const double* x, const double* y, std::size_t count) {
    const Doubles d;
    auto total = hn::Zero(d);
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto gap = hn::Sub(hn::LoadU(d, y + i), hn::LoadU(d, x + i));
        total = hn::Add(total, hn::IfThenZeroElse(hn::IsNaN(gap), hn::Mul(gap, gap)));
    }
    return laneSum(d, total);
}

inline Energy energyOfVectors(const double* x, const double* y, std::size_t count, double cutoff, double* above,
                              std::size_t& aboveCount) {
    const Doubles d;
    auto live = hn::Zero(d), values = live, differences = live;
    double* next = above;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto size = hn::Max(hn::Abs(hn::LoadU(d, x + i)), hn::Abs(hn::LoadU(d, y + i)));
        const auto isBelow = hn::Lt(size, hn::Set(d, cutoff));
        const auto a = hn::IfThenElseZero(isBelow, hn::LoadU(d, x + i));
        const auto b = hn::IfThenElseZero(isBelow, hn::LoadU(d, y + i));
        live = hn::Add(live, hn::IfThenElseZero(hn::And(isBelow, hn::Gt(size, hn::Zero(d))), hn::Set(d, 1)));
        values = hn::Add(values, hn::MulAdd(a, a, hn::Mul(b, b)));
        differences = hn::MulAdd(hn::Sub(b, a), hn::Sub(b, a), differences);
        next +=
            hn::CompressStore(hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<double>(i))), hn::Not(isBelow), d, next);
    }
    aboveCount = next - above;
    return {laneSum(d, live), laneSum(d, values), laneSum(d, differences)};
}

inline double addSquareVectors(const double* values, std::size_t count, double* columns) {
    const Doubles d;
    auto total = hn::Zero(d);
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto square = hn::Mul(hn::LoadU(d, values + i), hn::LoadU(d, values + i));
        total = hn::Add(total, square);
        hn::StoreU(hn::Add(hn::LoadU(d, columns + i), square), d, columns + i);
    }
    return laneSum(d, total);
}

inline double relativeErrorVectors(const double* x, const double* y, std::size_t count, double rowSize,
                                   const double* columnSizes, double* out) {
    const Doubles d;
    auto largest = hn::Zero(d);
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto a = hn::LoadU(d, x + i);
        const auto b = hn::LoadU(d, y + i);
        const auto own = hn::Max(hn::Abs(a), hn::Abs(b));
        const auto size = hn::Max(own, hn::Max(hn::Set(d, rowSize), hn::LoadU(d, columnSizes + i)));
        const auto error =
            hn::IfThenElse(hn::Eq(own, hn::Zero(d)), hn::Set(d, -1), hn::Div(hn::Abs(hn::Sub(b, a)), size));
        largest = hn::Max(largest, error);
        hn::StoreU(error, d, out + i);
    }
    return laneMax(d, largest);
}

inline Tally addErrorVectors(const double* errors, std::size_t count, double threshold, Tallies columns) {
    const Doubles d;
    auto wrong = hn::Zero(d), live = wrong, sum = wrong;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto add = [&](auto& total, double* column, auto more) HWY_ATTR {
            total = hn::Add(total, more);
            hn::StoreU(hn::Add(hn::LoadU(d, column + i), more), d, column + i);
        };
        const auto error = hn::LoadU(d, errors + i);
        add(wrong, columns.wrong, hn::IfThenElseZero(hn::Gt(error, hn::Set(d, threshold)), hn::Set(d, 1)));
        add(live, columns.live, hn::IfThenElseZero(hn::Ge(error, hn::Zero(d)), hn::Set(d, 1)));
        add(sum, columns.sum, hn::Max(error, hn::Zero(d)));
    }
    return {laneSum(d, wrong), laneSum(d, live), laneSum(d, sum)};
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
