#include "core/compute/DiffSums.h"

#include <algorithm>

namespace ts {

void TokenSums::merge(const TokenSums& other) {
    compared += other.compared;
    differenceSquares += other.differenceSquares;
    valueSquares += other.valueSquares;
}

void DiffSums::merge(const DiffSums& later) {
    baselineNan += later.baselineNan;
    baselineInf += later.baselineInf;
    targetNan += later.targetNan;
    targetInf += later.targetInf;
    nonFiniteEqual += later.nonFiniteEqual;
    nonFiniteMismatch += later.nonFiniteMismatch;
    for (const Index position : later.firstNonFiniteMismatches)
        if (firstNonFiniteMismatches.size() < keptPositions)
            firstNonFiniteMismatches.push_back(position);
    masks.merge(later.masks);
    nonFiniteInGaps += later.nonFiniteInGaps;
    compared += later.compared;
    largest = std::max(largest, later.largest);
    sumXX += later.sumXX;
    sumYY += later.sumYY;
    sumXY += later.sumXY;
    sumDD += later.sumDD;
    sumD += later.sumD;
    offerMaximum(later.maxD, later.xAtMax, later.yAtMax, later.maxPosition);
    beyondTolerance += later.beyondTolerance;
    maxUlp = std::max(maxUlp, later.maxUlp);
    histogram.merge(later.histogram);
}

template <class T> Index countBeyondTolerance(const T* x, const T* y, std::size_t count, const DiffSettings& settings) {
    Index beyond = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double baseline = x[i];
        beyond += std::abs(y[i] - baseline) > settings.atol + settings.rtol * std::abs(baseline);
    }
    return beyond;
}

template Index countBeyondTolerance(const float*, const float*, std::size_t, const DiffSettings&);
template Index countBeyondTolerance(const double*, const double*, std::size_t, const DiffSettings&);

} // namespace ts
