#pragma once

#include "core/compute/Moments.h"
#include "core/tensor/Shape.h"
#include "core/tensor/Values.h"

#include <optional>
#include <vector>

namespace ts {

struct OutlierChannel {
    Index channel = 0;
    double absMax = 0;
    /// Over the median of all channels.
    std::optional<double> ratio;
};

/// How uneven a tensor is. A quotient by 0 is absent.
struct Outliers {
    double absMax = 0;
    double rms = 0;
    std::optional<double> incoherence;
    std::optional<double> kurtosis;
    /// The five largest.
    std::vector<OutlierChannel> channels;
    /// In dB, if there is a quantiser and a value that is not 0.
    std::optional<double> sqnr;
    /// For the plot: the largest magnitude in each run of `channelsPerMax` channels, which is 1 up to 2²⁰ channels.
    std::vector<double> channelMax;
    Index channelsPerMax = 1;
};

/// From the sum of the squared errors of quantising, if there is a quantiser, and the largest magnitude of each
/// channel. T is float or double.
template <class T>
Outliers outliersOf(const Moments<Wide>& moments, std::optional<Wide> quantError, std::vector<T> channelMax);

} // namespace ts
