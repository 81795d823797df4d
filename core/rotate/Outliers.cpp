#include "core/rotate/Outliers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ts {
namespace {

std::optional<double> quotient(Wide a, Wide b) {
    return b == 0 ? std::nullopt : std::optional(static_cast<double>(a / b));
}

template <class T> double medianOf(std::vector<T> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.size() % 2 == 1 ? *middle : std::midpoint<double>(*middle, *std::max_element(values.begin(), middle));
}

} // namespace

template <class T>
Outliers outliersOf(const Moments<Wide>& moments, std::optional<Wide> quantError, std::vector<T> channelMax) {
    constexpr std::size_t listed = 5;
    constexpr Index plotted = Index{1} << 20;
    const Wide rms = std::sqrt(moments.sumOfSquares() / moments.count);
    Outliers result{.rms = static_cast<double>(rms),
                    .kurtosis = quotient(moments.m4 * moments.count, moments.m2 * moments.m2),
                    .channelsPerMax = divideUp(std::ssize(channelMax), plotted)};
    for (Index first = 0; first < std::ssize(channelMax); first += result.channelsPerMax)
        result.channelMax.push_back(
            *std::max_element(channelMax.begin() + first,
                              channelMax.begin() + std::min(first + result.channelsPerMax, std::ssize(channelMax))));
    std::vector<OutlierChannel>& largest = result.channels;
    for (Index channel = 0; channel < std::ssize(channelMax); ++channel) {
        const double absMax = channelMax[channel];
        if (largest.size() == listed && absMax <= largest.back().absMax)
            continue;
        largest.insert(std::ranges::upper_bound(largest, absMax, std::greater(), &OutlierChannel::absMax),
                       {channel, absMax});
        largest.resize(std::min(largest.size(), listed));
    }
    const double median = medianOf(std::move(channelMax));
    for (OutlierChannel& channel : largest)
        channel.ratio = quotient(channel.absMax, median);
    result.absMax = largest.front().absMax;
    result.incoherence = quotient(result.absMax, rms);
    if (quantError && rms > 0) {
        // Dividing by a scale and multiplying back errs in a double's last bit, which is no error of the format's.
        const Wide ratio = moments.sumOfSquares() / *quantError;
        result.sqnr = ratio > 1e30L ? infinity : static_cast<double>(10 * std::log10(ratio));
    }
    return result;
}

template Outliers outliersOf(const Moments<Wide>&, std::optional<Wide>, std::vector<float>);
template Outliers outliersOf(const Moments<Wide>&, std::optional<Wide>, std::vector<double>);

} // namespace ts
