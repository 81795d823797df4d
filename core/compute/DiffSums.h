#pragma once

#include "core/compute/LogHistogram.h"
#include "core/compute/Omission.h"
#include "core/compute/Survey.h"
#include "core/tensor/Values.h"

#include <cmath>
#include <optional>

namespace ts {

struct DiffSettings {
    double rtol = 0;
    double atol = 0;
    /// The format in which steps between the two values are counted, if any.
    std::optional<FloatFormat> ulpFormat;
    /// With a count above 0, element i also adds to the sums of token (i / tokenLength) % tokenCount.
    Index tokenCount = 0;
    Index tokenLength = 0;
    /// With a length from 1 to `longestRow`, suspects are counted: the positions where |y - x| is above this limit
    /// times the largest of |x|, |y| and the RMS of x's row. A position that is masked or not finite is 0 on both
    /// sides.
    Index rowLength = 0;
    double suspectLimit = 0;
    /// Positions with a known gap are passed over, and masks are only counted.
    Omission omission;
    static constexpr Index longestRow = 1 << 20;
    /// The count of suspects stops here.
    static constexpr Index mostSuspects = 1024;

    bool countsSuspects(DType x, DType y) const {
        return rowLength > 0 && rowLength <= longestRow && fitsFloat(x) && fitsFloat(y) &&
               (!omission.gaps || omission.gapLength % rowLength == 0);
    }
};

struct TokenSums {
    Index compared = 0;
    Wide differenceSquares = 0;
    Wide valueSquares = 0;

    void merge(const TokenSums& other);
};

/// What one pass over a baseline x and a target y gathers; d is |y - x|. Positions are row-major indices.
/// Of complex values, x² is |x|², xy is the real part of x̄y, and the values that are kept are magnitudes.
struct DiffSums {
    static constexpr std::size_t keptPositions = 10;

    Index baselineNan = 0;
    Index baselineInf = 0;
    Index targetNan = 0;
    Index targetInf = 0;
    Index nonFiniteEqual = 0;
    Index nonFiniteMismatch = 0;
    std::vector<Index> firstNonFiniteMismatches;
    MaskSums masks;
    /// Of the positions with a known gap, those with a NaN or an infinity on one side only.
    Index nonFiniteInGaps = 0;

    // The rest covers the positions where both sides are finite, and neither is left out.
    Index compared = 0;
    Wide sumXX = 0;
    Wide sumYY = 0;
    Wide sumXY = 0;
    Wide sumDD = 0;
    Wide sumD = 0;
    /// The largest |x| or |y|.
    double largest = 0;
    Wide maxD = -1;
    Index maxPosition = -1;
    Wide xAtMax = 0;
    Wide yAtMax = 0;
    Index beyondTolerance = 0;
    std::uint64_t maxUlp = 0;
    LogHistogram histogram;
    std::vector<TokenSums> tokens;
    /// Nothing if they were not counted.
    std::optional<Index> suspects;
    /// Nothing unless the backend made a detailed one beside that count.
    std::optional<Survey> survey;

    /// Counts a position where a side is NaN or infinite. Positions must come in rising order.
    void addNonFinite(double x, double y, Index position) {
        baselineNan += std::isnan(x);
        baselineInf += std::isinf(x);
        targetNan += std::isnan(y);
        targetInf += std::isinf(y);
        if (x == y || (std::isnan(x) && std::isnan(y)))
            ++nonFiniteEqual;
        else if (++nonFiniteMismatch <= static_cast<Index>(keptPositions))
            firstNonFiniteMismatches.push_back(position);
    }

    /// Counts a position that is masked or not finite, and returns whether it is one. Positions must come in rising
    /// order.
    bool setsAside(double x, double y, Index position, double maskBelow) {
        if (const Gap gap = maskGapOf(x, y, maskBelow); gap != Gap::None)
            masks.add(gap, x, y, position);
        else if (!std::isfinite(x) || !std::isfinite(y))
            addNonFinite(x, y, position);
        else
            return false;
        return true;
    }

    /// Keeps the first of the largest differences. Positions must come in rising order.
    void offerMaximum(Wide d, Wide x, Wide y, Index position) {
        if (d > maxD) {
            maxD = d;
            maxPosition = position;
            xAtMax = x;
            yAtMax = y;
        }
    }

    /// Adds the sums of later positions. Tokens, suspects and the survey are left to the caller.
    void merge(const DiffSums& later);
};

/// How many finite pairs have d > atol + rtol·|x| in double. Vector code settles its borderline cases with this.
template <class T> Index countBeyondTolerance(const T* x, const T* y, std::size_t count, const DiffSettings& settings);

} // namespace ts
