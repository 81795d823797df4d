#pragma once

#include "core/compute/Portable.h"
#include "core/tensor/DType.h"
#include "core/tensor/Shape.h"

#include <cmath>

namespace ts {

/// The nearest magnitude of a format, ties to even, saturating at its largest.
TS_PORTABLE inline double roundedMagnitude(double magnitude, const FloatFormat& format) {
    magnitude = fmin(magnitude, format.largest);
    const int exponent = magnitude < ldexp(1.0, format.minExponent) ? format.minExponent : ilogb(magnitude);
    return ldexp(rint(ldexp(magnitude, format.mantissaBits - exponent)), exponent - format.mantissaBits);
}

/// Fake quantisation: each group of a row's channels is divided by a scale, rounded, and multiplied back.
struct Quantiser {
    enum class Scaling {
        Exact,      ///< the largest magnitude lands on the largest element
        PowerOfTwo, ///< MX formats
        TwoLevel,   ///< NVFP4: an E4M3 number times one scale for the tensor
    };
    static constexpr Index wholeTensor = 0;

    /// Integers are a format whose subnormals cover all of it.
    FloatFormat elements{};
    Scaling scaling = Scaling::Exact;
    /// Channels in a group, of which the last of a row may have fewer; or wholeTensor.
    Index group = wholeTensor;

    bool needsTensorMax() const { return group == wholeTensor || scaling == Scaling::TwoLevel; }

    TS_PORTABLE double scaleFor(double groupMax, double tensorMax) const {
        if (groupMax == 0 || scaling == Scaling::Exact)
            return (group == wholeTensor ? tensorMax : groupMax) / elements.largest;
        if (scaling == Scaling::PowerOfTwo)
            return ldexp(1.0, static_cast<int>(fmin(fmax(ilogb(groupMax) - 2.0, -127.0), 127.0)));
        const double global = tensorMax / (6 * 448);
        return global == 0 ? 0 : global * roundedMagnitude(groupMax / (6 * global), {3, -6, 448});
    }

    /// |x| - |x̂|.
    TS_PORTABLE double errorOf(double magnitude, double scale) const {
        if (scale == 0)
            return magnitude;
#ifdef __CUDA_ARCH__
        return magnitude - __dmul_rn(scale, roundedMagnitude(magnitude / scale, elements)); // never fused
#else
        return magnitude - scale * roundedMagnitude(magnitude / scale, elements);
#endif
    }
};

} // namespace ts
