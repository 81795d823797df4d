#pragma once

#include "core/tensor/Shape.h"
#include "core/tensor/Values.h"

#include <limits>
#include <optional>

namespace ts {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Counts and moments of some values. Everything but the counts covers the finite values alone.
struct Stats {
    Index finite = 0;
    Index nan = 0;
    Index positiveInf = 0;
    Index negativeInf = 0;
    Index zeros = 0;
    double low = infinity;
    double high = -infinity;
    /// The least magnitude above zero; infinite if there is none.
    double leastMagnitude = infinity;
    Wide centre = 0;
    /// The sum of squared distances from the mean, which stays exact when the mean dwarfs the spread.
    Wide spread = 0;
    Wide magnitudeSum = 0;

    /// The cells that a scan leaves out; and of differences, those that it leaves out on one side only.
    Index leftOut = 0;
    Index leftOutOnOneSide = 0;

    void merge(const Stats& other);

    Index inf() const { return positiveInf + negativeInf; }
    Index nonFinite() const { return nan + inf(); }
    Index count() const { return finite + nonFinite() + leftOut + leftOutOnOneSide; }
    double largestMagnitude() const { return finite > 0 ? std::max(-low, high) : 0; }

    std::optional<double> min() const { return ifAtLeast(1, low); }
    std::optional<double> max() const { return ifAtLeast(1, high); }
    std::optional<double> mean() const { return ifAtLeast(1, centre); }
    std::optional<double> absMean() const { return ifAtLeast(1, magnitudeSum / finite); }
    /// The standard deviation, over n - 1.
    std::optional<double> deviation() const;

private:
    std::optional<double> ifAtLeast(Index needed, Wide value) const {
        return finite >= needed ? std::optional(static_cast<double>(value)) : std::nullopt;
    }
};

} // namespace ts
