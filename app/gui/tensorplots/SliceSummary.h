#pragma once

#include "app/gui/plots/MapRaster.h"

namespace ts::gui {

/// What colours and pooling need to know of one channel of a slice.
struct ChannelSummary {
    Stats stats;
    double median = 0;
    /// The 0.1 and 99.9 percentiles of the values, and of the magnitudes above zero.
    Interval bulk;
    Interval magnitudeBulk;
    /// The values, but for those that lie far beyond all others, such as a massive activation.
    Interval robust;

    Interval values() const { return {stats.low, stats.high}; }
    Interval magnitudes() const { return {stats.leastMagnitude, stats.largestMagnitude()}; }
};

/// The result of the first pass over a slice.
struct SliceSummary {
    /// A larger slice has its median and percentiles from about this many evenly spread cells.
    static constexpr Index sampledCells = 1 << 18;

    std::array<ChannelSummary, 3> channels;
    MapLayerPtr overview;
    std::optional<Index> worstPosition;

    /// From a scan with stats, samples and pooling by `plan`.
    static SliceSummary of(ScanResult scan, const LayerPlan& plan);
    /// What a pooled pixel's cell is farthest from.
    double centreOf(Channel channel) const { return channel == Difference ? 0 : channels[channel].median; }
};

using SliceSummaryPtr = std::shared_ptr<const SliceSummary>;

/// The user's choices of colour.
struct ColourChoice {
    enum class Range { Robust, Full, Percentiles, Typed };

    enum class Scale { Linear, Log, SignedLog };

    Scale scale = Scale::Linear;
    Ramp magnitudeRamp = Ramp::Viridis;
    Range range = Range::Robust;
    Interval typedValues{-1, 1};
    Interval typedDifferences{-1, 1};
    /// While the range is locked, the summary that it comes from.
    SliceSummaryPtr locked;

    struct Use {
        /// The difference's scale; otherwise the one that baseline and target share.
        bool difference = false;
        /// Whether the scale is symmetric about zero; nothing leaves that to whether any value is negative.
        std::optional<bool> symmetric;
        bool dark = false;
        /// A line has room for every value, so it needs no robust range.
        bool isLine = false;
    };

    ColourScale scaleFor(const SliceSummary& summary, Use use) const;
};

} // namespace ts::gui
