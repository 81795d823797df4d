#pragma once

#include "core/compute/Portable.h"
#include "core/compute/Stats.h"
#include "core/tensor/DType.h"

#include <cmath>
#include <optional>

namespace ts {

/// The magnitudes at which rounding to a format, to nearest with ties to even, changes what kind of value results.
struct FormatRange {
    explicit FormatRange(const FloatFormat& format);

    /// NaN and infinity do not fit.
    TS_PORTABLE bool fits(double value) const { return std::abs(value) < overflowsFrom; }
    /// The largest k for which magnitude · 2^k fits; nothing for 0 or a magnitude that is not finite.
    std::optional<int> headroom(double magnitude) const;

    double flushesUpTo;
    double normalFrom;
    double overflowsFrom;
};

/// What would become of a tensor's finite elements in a narrower format.
struct Forecast {
    Index overflow = 0;
    /// Not zero, but rounded to it.
    Index flush = 0;
    Index subnormal = 0;

    TS_PORTABLE void merge(const Forecast& other) {
        overflow += other.overflow;
        flush += other.flush;
        subnormal += other.subnormal;
    }
    bool operator==(const Forecast&) const = default;
};

struct ForecastRequest {
    FormatRange range;
    /// Each element is multiplied by this first, in double.
    double factor = 1;

    TS_PORTABLE void count(double value, Forecast& counts) const {
        if (value == 0 || !std::isfinite(value))
            return;
        const double scaled = std::abs(value) * factor;
        counts.overflow += range.fits(scaled) ? 0 : 1;
        counts.flush += scaled <= range.flushesUpTo ? 1 : 0;
        counts.subnormal += scaled > range.flushesUpTo && scaled < range.normalFrom ? 1 : 0;
    }
};

} // namespace ts
