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
    }
};

template <class Count> struct NonFiniteCounts {
    Count baselineNan;
    Count baselineInf;
    Count targetNan;
    Count targetInf;
    Count equal;
    Count mismatch;
    Count inGaps;
};

/// The part that is added up with atomics. It starts as zeros.
struct DiffTotals {
    NonFiniteCounts<Counter> nonFinite;
    /// The complements of the first non-finite mismatches' positions, largest first.
    std::array<Counter, DiffSums::keptPositions> firstMismatches;
    /// Set if a value was beyond what the kernel's doubles can take.
    Counter untame;
    /// Set once the kernel of packs has declined one.
    Counter anyDeclined;
    /// It is exact up to DiffSettings::mostSuspects.
    Counter suspects;
};

inline constexpr int histogramBins = 2048 << LogHistogram::mantissaBits;

/// What the pass over a pack leaves for the kernels that follow it, so that they need not read the pack again.
struct alignas(8) PackSummary {
    /// The sum of x². It is negative if the pack was declined, and must be taken element by element.
    float squares;
    float largestGap;

    TS_PORTABLE bool isDeclined() const { return squares < 0; }
};

/// Some neighbouring positions of a pair.
struct PairChunk {
    /// `tensorGaps` are the omission's, in device memory.
    PairChunk(const DeviceValues& baseline, const DeviceValues& target, Index start, const Omission& omission,
              const Gap* tensorGaps)
        : x(baseline), y(target), first(start), count(static_cast<unsigned>(target.count)),
          maskBelow(static_cast<float>(omission.maskBelow)),
          gaps(tensorGaps ? tensorGaps + start / omission.gapLength : nullptr),
          gapLength(static_cast<unsigned>(std::min(omission.gapLength, Index{1} << 31))),
          gapPhase(gapLength -
                   static_cast<unsigned>(std::min<Index>(omission.gapLength - start % omission.gapLength, gapLength))) {
    }

    TS_PORTABLE bool hasGapIn(unsigned index, unsigned length = 1) const {
        if (!gaps)
            return false;
        const unsigned last = (gapPhase + index + length - 1) / gapLength;
        unsigned at = length == 1 ? last : (gapPhase + index) / gapLength;
        while (at <= last && gaps[at] == Gap::None)
            ++at;
        return at <= last;
    }

    DeviceValues x;
    DeviceValues y;
    Index first;
    unsigned count;
    float maskBelow;
    /// From that of the first position, which lies `gapPhase` into it; or null.
    const Gap* gaps;
    unsigned gapLength;
    unsigned gapPhase;
    /// One for each whole pack; null unless there is one, and the pair goesInPacks().
    PackSummary* summaries = nullptr;
};

struct DiffOutputs {
    DiffPartial* partials;
    MaskSums* masks;
    DiffTotals* totals;
    /// The count of differences above zero in each of LogHistogram's bins.
    Counter* histogram;
    /// If set, the chunk is whole rows, and each x² is added to an element whose index is its column, modulo the
    /// length of a row. Short rows have several such elements, as atomics on one address take turns.
    double* columnSquares;
    unsigned columnPlaces;
};

bool goesInPacks(DType x, DType y, const DiffSettings& settings);
void launchDiff(const Queue& queue, const PairChunk& chunk, const DiffSettings& settings, const DiffOutputs& outputs);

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

void launchTokens(const Queue& queue, const PairChunk& chunk, const DiffSettings& settings, TokenPartial* tokens);

} // namespace ts::gpu
