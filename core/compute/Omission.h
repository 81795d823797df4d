#pragma once

// The positions of a pair that hold no result, and so enter no figure: masks, padding and the entries of masked arrays.

#include "core/compute/Portable.h"
#include "core/compute/Stats.h"
#include "core/tensor/Tensor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

namespace ts {

/// Which sides have no result at a position. The first two bits are the sides.
enum class Gap : std::uint8_t { None = 0, InBaseline = 1, InTarget = 2, InBoth = 3, Padding = 7 };

constexpr bool isInBaseline(Gap gap) {
    return (static_cast<unsigned>(gap) & 1U) != 0;
}
constexpr bool isInTarget(Gap gap) {
    return (static_cast<unsigned>(gap) & 2U) != 0;
}

/// No value is at or below this.
inline constexpr double noMasks = std::numeric_limits<double>::quiet_NaN();

/// The gap that values at or below `maskBelow` make. A NaN or an infinity stays what it is, unless it is the -inf that
/// faces a finite mask.
template <class Real> TS_PORTABLE Gap maskGapOf(Real x, Real y, Real maskBelow) {
    if (x <= maskBelow && y <= maskBelow)
        return std::isinf(x) && std::isinf(y) ? Gap::None : Gap::InBoth;
    if (!std::isfinite(x) || !std::isfinite(y))
        return Gap::None;
    return x <= maskBelow ? Gap::InBaseline : y <= maskBelow ? Gap::InTarget : Gap::None;
}

/// What a pass finds of mask values.
template <class Real> struct MaskSumsIn {
    static constexpr Real none = std::numeric_limits<Real>::infinity();

    Index onBothSides = 0;
    Index onOneSide = 0;
    Index firstOnOneSide = std::numeric_limits<Index>::max();
    /// The extremes of each side's finite mask values.
    std::array<Real, 2> low{none, none};
    std::array<Real, 2> high{-none, -none};

    TS_PORTABLE Index count() const { return onBothSides + onOneSide; }

    TS_PORTABLE void include(std::size_t side, Real least, Real most) {
        low[side] = std::fmin(low[side], least);
        high[side] = std::fmax(high[side], most);
    }

    TS_PORTABLE void add(Gap gap, Real x, Real y, Index position) {
        if (gap == Gap::InBoth) {
            ++onBothSides;
        } else {
            ++onOneSide;
            firstOnOneSide = std::min(firstOnOneSide, position);
        }
        if (isInBaseline(gap) && std::isfinite(x))
            include(0, x, x);
        if (isInTarget(gap) && std::isfinite(y))
            include(1, y, y);
    }

    template <class Other = Real> TS_PORTABLE void merge(const MaskSumsIn<Other>& other) {
        onBothSides += other.onBothSides;
        onOneSide += other.onOneSide;
        firstOnOneSide = std::min(firstOnOneSide, other.firstOnOneSide);
        include(0, other.low[0], other.high[0]);
        include(1, other.low[1], other.high[1]);
    }
};
using MaskSums = MaskSumsIn<double>;

/// Says which positions of a pair are left out.
struct Omission {
    /// Values at or below this are masks. A float must hold it exactly.
    double maskBelow = noMasks;
    /// The gaps that are known before any value is read, each for `gapLength` row-major neighbours; or null.
    std::shared_ptr<const std::vector<Gap>> gaps;
    Index gapLength = 1;

    bool hasMasks() const { return !std::isnan(maskBelow); }
    bool isActive() const { return gaps || hasMasks(); }

    Gap gapAt(Index position) const { return gaps ? (*gaps)[position / gapLength] : Gap::None; }
    Gap gapAt(Index position, double x, double y) const {
        const Gap known = gapAt(position);
        return known == Gap::None ? maskGapOf(x, y, maskBelow) : known;
    }
    /// The number of positions that have this known gap.
    Index countOf(Gap gap) const { return gaps ? std::ranges::count(*gaps, gap) * gapLength : 0; }

    /// Calls `visit(gap, first, count)` with each run of positions that have one known gap, or none.
    template <class Visit> void forEachRun(Index first, Index count, Visit visit) const {
        for (const Index end = first + count; first < end;) {
            const Gap gap = gapAt(first);
            Index next = gaps ? first / gapLength * gapLength + gapLength : end;
            while (next < end && gapAt(next) == gap)
                next += gapLength;
            visit(gap, first, std::min(next, end) - first);
            first = next;
        }
    }
};

/// Adds the masked entries of NumPy's masked arrays to a pair's gaps. Either tensor may be null.
Omission withMaskedEntries(Omission omission, const Tensor* baseline, const Tensor* target);

/// One side of a pair, with 0 wherever either side is left out.
TensorPtr emptied(const TensorPtr& own, const TensorPtr& other, const Omission& omission);

} // namespace ts
