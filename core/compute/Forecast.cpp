#include "core/compute/Forecast.h"

namespace ts {

FormatRange::FormatRange(const FloatFormat& format)
    : flushesUpTo(std::ldexp(0.5, format.minExponent - format.mantissaBits)),
      normalFrom(std::ldexp(1, format.minExponent) - flushesUpTo) {
    const double step = std::ldexp(1, std::ilogb(format.largest) - format.mantissaBits);
    const double tie = format.largest + step / 2;
    // E4M3 spends its last, odd pattern on NaN, so its tie rounds down to the largest value.
    overflowsFrom = std::fmod(format.largest / step, 2) == 0 ? std::nextafter(tie, infinity) : tie;
}

std::optional<int> FormatRange::headroom(double magnitude) const {
    if (!(magnitude > 0) || std::isinf(magnitude))
        return std::nullopt;
    const int exponent = std::ilogb(overflowsFrom) - std::ilogb(magnitude);
    return fits(std::ldexp(magnitude, exponent)) ? exponent : exponent - 1;
}

} // namespace ts
