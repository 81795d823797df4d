#pragma once

#include "core/compute/Scan.h"
#include "gpu/kernels/Statistics.h"

namespace ts::gpu {

/// Of a piece's axes that are longer than 1.
inline constexpr int mostScanAxes = 8;
/// The consecutive cells that one warp takes.
inline constexpr unsigned segmentCells = 1024;

/// An axis of a piece. Index i of it is `i · stride` on in the tensor, and `(i + phase) / perBucket · gridStride` on in
/// the pooled grid.
struct ScanAxis {
    unsigned extent = 1;
    Index stride = 0;
    unsigned phase = 0;
    unsigned perBucket = 1;
    /// 0 for an axis that is pooled away.
    unsigned gridStride = 0;
};

/// A box of fewer than 2^31 cells, with what to gather from it. An output that is null is not wanted; all start as
/// zeros but `stats`.
struct ScanPiece {
    bool isPair = false;
    /// Each is its whole tensor, or else the piece's cells in their row-major order.
    std::array<DeviceValues, 2> sides;
    std::array<bool, 2> isWhole{};
    bool areIntegers = false;
    Index firstPosition = 0;
    unsigned count = 0;
    /// The last axis first.
    std::array<ScanAxis, mostScanAxes> axes;
    int rank = 0;
    DifferenceRule difference;
    /// The rest of this group is an Omission.
    bool omits = false;
    float maskBelow = 0;
    const Gap* gaps = nullptr;
    Index gapLength = 1;

    /// For each channel.
    std::array<StatsPartial*, 3> stats{};
    /// Cell i is sample (i + samplePhase) / sampleStride if that divides.
    std::array<double*, 3> samples{};
    unsigned samplePhase = 0;
    unsigned sampleStride = 1;
    /// The key of the worst badness in each segment.
    Counter* segmentWorst = nullptr;
    /// Two for each bucket, from the piece's first: the complement of the low's key, and the high's.
    std::array<Counter*, 3> extremes{};
    std::uint8_t* lit = nullptr;
    Brush brush;
    Counter* brushed = nullptr;
    /// With count 0 if they are not wanted.
    Bins valueBins;
    Bins differenceBins;
    /// The slots of the values (of a pair: target's slot by baseline's), and then those of the difference.
    Counter* bins = nullptr;
    /// Set if a difference was too much for the precision.
    Counter* untame = nullptr;

    TS_PORTABLE int valueSlots() const {
        return valueBins.count == 0 ? 0 : (valueBins.count + 1) * (isPair ? valueBins.count + 1 : 1);
    }
    TS_PORTABLE int slots() const { return valueSlots() + (differenceBins.count == 0 ? 0 : differenceBins.count + 1); }
};

/// What the key of a pooled NaN is; every number's is above 0 and below this.
inline constexpr Counter nanKey = ~Counter{0};

/// Keys are in the order of their numbers.
double numberOfKey(Counter key, Precision precision);

/// A relative difference needs Precision::Double.
void launchScan(const Queue& queue, const ScanPiece& piece, Precision precision);

} // namespace ts::gpu
