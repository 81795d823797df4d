#pragma once

#include "core/compute/Omission.h"
#include "core/compute/Portable.h"
#include "core/compute/Stats.h"
#include "core/tensor/Tensor.h"

#include <array>
#include <cmath>

namespace ts {

/// The three things that a scan sees at each position. They index its arrays.
enum Channel : std::size_t { Baseline, Target, Difference };
inline constexpr std::array allChannels{Baseline, Target, Difference};

enum class DifferenceKind {
    Signed,   ///< y - x
    Absolute, ///< |y - x|
    Relative, ///< |y - x| / max(|x|, |y|), from 0 to 2
};

struct DifferenceRule {
    DifferenceKind kind = DifferenceKind::Signed;
    /// Two NaNs, or the same infinity twice, agree. Without this their difference is NaN.
    bool agreementIsZero = true;

    template <class T> TS_PORTABLE T operator()(T x, T y) const {
        if (x == y ? agreementIsZero || std::isfinite(x) : agreementIsZero && std::isnan(x) && std::isnan(y))
            return 0;
        const T gap = kind == DifferenceKind::Signed ? y - x : std::abs(y - x);
        return kind == DifferenceKind::Relative && std::isfinite(gap) ? gap / std::max(std::abs(x), std::abs(y)) : gap;
    }
};

/// A closed interval. As the extremes of some cells it starts empty, and `high` is NaN once any cell is.
struct Interval {
    double low = infinity;
    double high = -infinity;

    TS_PORTABLE bool contains(double value) const { return value >= low && value <= high; }
    double length() const { return high - low; }
    void include(const Interval& other) {
        low = other.low < low ? other.low : low;
        high = other.high > high || std::isnan(other.high) ? other.high : high;
    }
    bool operator==(const Interval&) const = default;
};

/// The one value that stands for cells with these extremes: NaN, else an infinity, else the farthest from `centre`.
inline double representative(const Interval& extremes, double centre) {
    if (!std::isfinite(extremes.high))
        return extremes.high;
    return centre - extremes.low > extremes.high - centre ? extremes.low : extremes.high;
}

/// Selects cells by value.
struct Brush {
    enum class Kind {
        Values,      ///< the baseline or the target lies in `first`
        Differences, ///< the difference lies in `first`
        Joint,       ///< the baseline lies in `first` and the target in `second`
    };
    Kind kind = Kind::Values;
    Interval first;
    Interval second;

    TS_PORTABLE bool matches(double x, double y, double d) const {
        if (kind == Kind::Values)
            return first.contains(x) || first.contains(y);
        return kind == Kind::Differences ? first.contains(d) : first.contains(x) && second.contains(y);
    }
    bool operator==(const Brush&) const = default;
};

/// Equal bins over a range that includes both ends. Slot `count` takes what is outside or not finite.
struct Bins {
    Interval range;
    int count = 0;
    /// Bin log10(|v| + logFloor) in place of v.
    bool logarithmic = false;

    static constexpr double logFloor = 1e-10;
    double edge(int bin) const { return std::lerp(range.low, range.high, static_cast<double>(bin) / count); }
    /// Bins per unit of half a value: halves keep a range from -1e308 to 1e308 finite.
    TS_PORTABLE double scale() const { return std::min(count / (range.high / 2 - range.low / 2), 1e308); }
    TS_PORTABLE int slotOfValue(double value) const {
        return slotOf(logarithmic ? std::log10(std::abs(value) + logFloor) : value);
    }
    /// Of a place on the bins' own axis.
    TS_PORTABLE int slotOf(double value) const {
        return range.contains(value) ? static_cast<int>(std::min((value / 2 - range.low / 2) * scale(), count - 1.0))
                                     : count;
    }
};

/// Folds a box into a picture: each bucket takes a block of rows and columns, and every index of the other axes.
struct Pooling {
    static constexpr int noAxis = -1;
    int rowAxis = noAxis;
    int columnAxis = noAxis;
    Index rowsPerBucket = 1;
    Index columnsPerBucket = 1;

    bool operator==(const Pooling&) const = default;
};

struct PooledGrid {
    Index rows = 0;
    Index columns = 0;
    /// The extremes of each bucket's cells, row by row, for each channel that the scan has.
    std::array<std::vector<Interval>, 3> extremes;
    /// With a brush: whether any cell of the bucket matches.
    std::vector<std::uint8_t> lit;
};

struct RankedCell {
    Index position = 0; ///< row-major, in the whole tensor
    /// The magnitude of the difference (of the value, without a target); infinite if that is not finite.
    double badness = 0;
    bool operator==(const RankedCell&) const = default;
};

/// Sorts the worst first, ties by position, and keeps `count` of them.
void keepWorst(std::vector<RankedCell>& cells, std::size_t count);

/// One pass over a box of a tensor, or of two of one shape, that gathers whichever parts are asked for.
struct ScanRequest {
    TensorPtr baseline;
    TensorPtr target; ///< may be null; then only the Baseline channel is filled
    Box box;
    DifferenceRule difference;

    bool wantsStats = false;
    /// About how many evenly spread cells to keep, for medians and percentiles. A smaller box is kept whole.
    Index sampleCount = 0;
    /// How many of the worst cells to list. Cells of badness 0 are not listed.
    std::size_t worstCount = 0;
    std::optional<Pooling> pooling;
    std::optional<Brush> brush;
    std::optional<Bins> valueBins;
    std::optional<Bins> differenceBins;

    /// Its cells are counted in the stats and enter nothing else, so a bucket of nothing but them stays empty. The
    /// difference of a cell that is left out on one side only is pooled and ranked as a NaN is.
    Omission omission;

    std::size_t channelCount() const { return target ? 3 : 1; }
    /// How far apart the samples are.
    Index sampleStride() const;
};

struct ScanResult {
    std::array<Stats, 3> stats;
    /// Finite values only.
    std::array<std::vector<double>, 3> samples;
    /// Worst first; ties by position.
    std::vector<RankedCell> worst;
    PooledGrid grid;
    Index brushed = 0;
    /// The counts in each bin.
    std::array<std::vector<Index>, 3> histograms;
    /// The count of cells with the target in bin i and the baseline in bin j, at i · bins + j.
    std::vector<Index> density;
};

} // namespace ts
