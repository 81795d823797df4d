#pragma once

#include "core/compute/DiffSums.h"
#include "gpu/kernels/Launch.h"

#include <array>

namespace ts::gpu {

/// The part of DiffSums that is reduced through registers.
struct DiffPartial {
    double xx = 0;
    double yy = 0;
    double xy = 0;
    double dd = 0;
    double d = 0;
    double maxD = -1;
    Index maxPosition = -1;
    /// Above zero.
    double leastD = infinity;
    Counter maxUlp = 0;
    Index beyondTolerance = 0;
    double largest = 0;
    Index nonFiniteInGaps = 0;

    TS_PORTABLE void offerMaximum(double gap, Index position) {
        if (gap > maxD || (gap == maxD && position < maxPosition)) {
            maxD = gap;
            maxPosition = position;
        }
    }

    TS_PORTABLE void merge(const DiffPartial& other) {
        xx += other.xx;
        yy += other.yy;
        xy += other.xy;
        dd += other.dd;
        d += other.d;
        offerMaximum(other.maxD, other.maxPosition);
        leastD = fmin(leastD, other.leastD);
        maxUlp = other.maxUlp > maxUlp ? other.maxUlp : maxUlp;
        beyondTolerance += other.beyondTolerance;
        largest = fmax(largest, other.largest);
        nonFiniteInGaps += other.nonFiniteInGaps;
    }
};

struct NonFiniteCounts {
    unsigned baselineNan = 0;
    unsigned baselineInf = 0;
    unsigned targetNan = 0;
    unsigned targetInf = 0;
    unsigned equal = 0;
    unsigned mismatch = 0;
};

/// The part that is added up with atomics. It starts as zeros.
struct DiffTotals {
    /// In the order of NonFiniteCounts.
    std::array<Counter, 6> nonFinite;
    /// The complements of the first non-finite mismatches' positions, largest first.
    std::array<Counter, DiffSums::keptPositions> firstMismatches;
    /// Set if a value was beyond what the kernel's doubles can take.
    Counter untame;
};

inline constexpr int histogramBins = 2048 << LogHistogram::mantissaBits;

struct DiffOutputs {
    DiffPartial* partials;
    MaskSums* masks;
    DiffTotals* totals;
    /// The count of differences above zero in each of LogHistogram's bins.
    Counter* histogram;
};

/// A chunk's place in its tensor, and the known gaps of that tensor, which lie in device memory.
struct ChunkPlace {
    Index first = 0;
    const Gap* gaps = nullptr;
    Index gapLength = 1;

    TS_PORTABLE bool hasGapAt(Index index) const { return gaps && gaps[(first + index) / gapLength] != Gap::None; }
    TS_PORTABLE bool hasGapIn(Index index, Index count) const {
        if (!gaps)
            return false;
        const Index last = (first + index + count - 1) / gapLength;
        Index at = (first + index) / gapLength;
        while (at <= last && gaps[at] == Gap::None)
            ++at;
        return at <= last;
    }
};

void launchDiff(const Queue& queue, const DeviceValues& x, const DeviceValues& y, const ChunkPlace& place,
                const DiffSettings& settings, const DiffOutputs& outputs);

/// The chunk must be whole rows.
void launchSuspects(const Queue& queue, const DeviceValues& x, const DeviceValues& y, const ChunkPlace& place,
                    const DiffSettings& settings, Counter* suspects);

struct TokenPartial {
    double compared = 0;
    double differenceSquares = 0;
    double valueSquares = 0;

    TS_PORTABLE void merge(const TokenPartial& other) {
        compared += other.compared;
        differenceSquares += other.differenceSquares;
        valueSquares += other.valueSquares;
    }
};

void launchTokens(const Queue& queue, const DeviceValues& x, const DeviceValues& y, const ChunkPlace& place,
                  const DiffSettings& settings, TokenPartial* tokens);

} // namespace ts::gpu
