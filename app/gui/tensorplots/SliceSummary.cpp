#include "app/gui/tensorplots/SliceSummary.h"

#include <algorithm>

namespace ts::gui {
namespace {

double quantile(std::vector<double>& values, double share) {
    const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

Interval bulkOf(std::vector<double>& values) {
    return values.empty() ? Interval() : Interval{quantile(values, 0.001), quantile(values, 0.999)};
}

Interval rangeOf(const SliceSummary& summary, bool difference, bool log, bool bulk) {
    Interval range;
    for (const Channel channel : allChannels) {
        const ChannelSummary& own = summary.channels[channel];
        if ((channel == Difference) == difference)
            range.include(bulk ? (log ? own.magnitudeBulk : own.bulk) : (log ? own.magnitudes() : own.values()));
    }
    return range;
}

} // namespace

SliceSummary SliceSummary::of(ScanResult scan, const LayerPlan& plan) {
    SliceSummary summary{.overview = std::make_shared<MapLayer>(MapLayer{plan, std::move(scan.grid)})};
    for (const Channel channel : allChannels) {
        std::vector<double>& sample = scan.samples[channel];
        ChannelSummary& own = summary.channels[channel];
        own.stats = scan.stats[channel];
        own.median = sample.empty() ? 0 : quantile(sample, 0.5);
        own.bulk = bulkOf(sample);
        std::erase(sample, 0.0);
        std::ranges::transform(sample, sample.begin(), [](double value) { return std::abs(value); });
        own.magnitudeBulk = bulkOf(sample);
    }
    if (!scan.worst.empty())
        summary.worstPosition = scan.worst.front().position;
    return summary;
}

ColourScale ColourChoice::scaleFor(const SliceSummary& summary, Use use) const {
    const bool difference = use.difference;
    const Interval present = rangeOf(summary, difference, log, false);
    const SliceSummary& source = locked ? *locked : summary;
    Interval wanted = rangeOf(source, difference, log, range == Range::Percentiles);
    if (!(wanted.low < wanted.high)) // nearly all cells are equal
        wanted = rangeOf(source, difference, log, false);
    if (range == Range::Typed) {
        wanted = difference ? typedDifferences : typedValues;
        if (log && wanted.low <= 0) {
            wanted.high = std::max(-wanted.low, wanted.high);
            wanted.low = std::min(present.low, wanted.high / 10);
        }
    }

    if (wanted == Interval{0, 0})
        wanted.high = 1;

    ColourScale scale{.ramp = magnitudeRamp, .range = drawable(wanted), .log = log};
    if (log && !(scale.range.low > 0)) {
        scale.range = {0.1, 1};
    } else if (!log && use.symmetric.value_or(scale.range.low < 0)) {
        scale.ramp = use.dark ? Ramp::DivergingOnDark : Ramp::Diverging;
        const double reach = wanted.low == wanted.high && wanted.low != 0
                                 ? std::abs(wanted.low)
                                 : std::max(-scale.range.low, scale.range.high);
        scale.range = {-reach, reach};
    }
    scale.clipsLow = present.low < scale.range.low;
    scale.clipsHigh = present.high > scale.range.high;
    return scale;
}

} // namespace ts::gui
