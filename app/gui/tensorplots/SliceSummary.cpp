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

/// It reaches 2.5 times as far from the median as 95% of the other values do. That is 4.9 standard deviations of a
/// Gaussian, so ordinary data is not clipped. Nor is data that reaches less than twice as far, as its map is still
/// clear.
Interval robustOf(const std::vector<double>& values, const ChannelSummary& own) {
    std::vector<double> distances;
    const std::size_t step = values.size() / 16384 | 1U;
    for (std::size_t at = 0; at < values.size(); at += step)
        if (values[at] != own.median)
            distances.push_back(std::abs(values[at] - own.median));
    // Most attention weights are next to nothing, and only the others matter.
    const double least = own.stats.low >= 0 && own.stats.high <= 1 ? own.stats.high / 5 : 0;
    const double reach = distances.empty() ? infinity : std::max(2.5 * quantile(distances, 0.95), least);
    if (std::max(own.median - own.stats.low, own.stats.high - own.median) < 2 * reach)
        return own.values();
    return {std::max(own.stats.low, own.median - reach), std::min(own.stats.high, own.median + reach)};
}

Interval rangeOf(const SliceSummary& summary, bool difference, bool log, ColourChoice::Range kind) {
    const bool bulk = kind == ColourChoice::Range::Percentiles;
    Interval range;
    for (const Channel channel : allChannels) {
        const ChannelSummary& own = summary.channels[channel];
        if ((channel == Difference) == difference)
            range.include(bulk ? (log ? own.magnitudeBulk : own.bulk)
                               : (log                                   ? own.magnitudes()
                                  : kind == ColourChoice::Range::Robust ? own.robust
                                                                        : own.values()));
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
        own.robust = robustOf(sample, own);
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
    const bool log = scale == Scale::Log;
    const bool needsAll = range == Range::Robust && (scale != Scale::Linear || use.isLine);
    const Interval present = rangeOf(summary, difference, log, Range::Full);
    const SliceSummary& source = locked ? *locked : summary;
    Interval wanted = rangeOf(source, difference, log, needsAll ? Range::Full : range);
    if (!(wanted.low < wanted.high)) // nearly all cells are equal
        wanted = rangeOf(source, difference, log, Range::Full);
    if (range == Range::Typed) {
        wanted = difference ? typedDifferences : typedValues;
        if (log && wanted.low <= 0) {
            wanted.high = std::max(-wanted.low, wanted.high);
            wanted.low = std::min(present.low, wanted.high / 10);
        }
    }

    if (wanted == Interval{0, 0})
        wanted.high = 1;

    ColourScale made{.ramp = magnitudeRamp, .range = drawable(wanted), .log = log};
    if (log && !(made.range.low > 0)) {
        made.range = {0.1, 1};
    } else if (!log && use.symmetric.value_or(made.range.low < 0)) {
        made.ramp = use.dark ? Ramp::DivergingOnDark : Ramp::Diverging;
        const double reach = wanted.low == wanted.high && wanted.low != 0 ? std::abs(wanted.low)
                                                                          : std::max(-made.range.low, made.range.high);
        made.range = {-reach, reach};
    }
    made.clipsLow = present.low < made.range.low;
    made.clipsHigh = present.high > made.range.high;
    made.marksClipped = !log && (made.clipsLow || made.clipsHigh);
    if (const Interval usual = rangeOf(source, difference, false, Range::Robust); scale == Scale::SignedLog)
        made.knee = usual.low < usual.high ? std::max(std::max(-usual.low, usual.high) / 20, 1e-290) : 1;
    return made;
}

} // namespace ts::gui
