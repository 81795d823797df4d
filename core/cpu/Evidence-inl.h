// The sums that the detectors take over blocks of doubles.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_EVIDENCE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_EVIDENCE_INL_H
#undef TS_EVIDENCE_INL_H
#else
#define TS_EVIDENCE_INL_H
#endif

#include "core/compute/LineSums.h"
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

/// Of whole vectors.
inline double squaredDistanceOfVectors(const double* x, const double* y, std::size_t count) {
    const Doubles d;
    auto total = hn::Zero(d);
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto gap = hn::Sub(hn::LoadU(d, y + i), hn::LoadU(d, x + i));
        total = hn::Add(total, hn::IfThenZeroElse(hn::IsNaN(gap), hn::Mul(gap, gap)));
    }
    return laneSum(d, total);
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
