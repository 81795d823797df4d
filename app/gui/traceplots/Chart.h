#pragma once

#include "app/gui/plots/Line.h"
#include "core/traces/Lanes.h"
#include "core/traces/Profile.h"

#include <QString>

namespace ts::gui {

/// A trace laid out for the timeline. Times that are doubles are nanoseconds from the trace's origin.
struct Chart {
    /// What is drawn under one heading: lanes of slices, or a curve.
    struct Section {
        QString title;
        bool startsOpen = true;
        std::uint32_t track = traces::none;
        std::vector<traces::Lane> lanes;
        std::optional<Line> curve;
        bool isBytes = false;
    };
    struct Place {
        std::size_t section;
        std::size_t lane;
    };
    static constexpr std::size_t bins = 2048;

    Chart(traces::TracePtr shownTrace, const Control& control);

    double timeOf(traces::Nanos time) const { return static_cast<double>(time - trace->origin); }
    traces::Nanos nanosOf(double time) const { return trace->origin + std::llround(time); }
    Interval extentOf(traces::SliceId slice) const {
        return {timeOf(trace->slices[slice].start), timeOf(trace->slices[slice].end())};
    }
    Place placeOf(traces::SliceId id) const;

    traces::TracePtr trace;
    std::vector<Section> sections;
    Interval bounds;
    /// In each bin of `bounds`: the host's events, and the share of time that a GPU is busy.
    std::vector<float> hostLoad;
    std::vector<float> gpuLoad;
};

using ChartPtr = std::shared_ptr<const Chart>;

/// Some slices of a chart, indexed so that a folded block knows at once whether it holds any.
class Highlight {
public:
    Highlight(ChartPtr chart, const std::function<bool(traces::SliceId)>& isWanted, const Control& control);

    std::size_t count() const { return m_count; }
    bool touches(Chart::Place place, const traces::Block& block) const;
    /// The next in time, forwards (1) or backwards (-1) from a slice or from `none`, and going round.
    traces::SliceId next(traces::SliceId from, int direction) const;

private:
    ChartPtr m_chart;
    /// By section and lane, their places in it.
    std::vector<std::vector<std::vector<std::uint32_t>>> m_places;
    std::size_t m_count = 0;
};

using HighlightPtr = std::shared_ptr<const Highlight>;

QString trackTitle(const traces::Track& track);

} // namespace ts::gui
