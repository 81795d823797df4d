#pragma once

#include "app/gui/plots/Ink.h"
#include "app/gui/plots/Line.h"
#include "core/base/Control.h"
#include "core/json/Json.h"
#include "core/logs/Figures.h"
#include "core/logs/Labels.h"
#include "core/logs/Output.h"

namespace ts::gui {

/// What runs along x. A series with neither steps nor epochs has its index for a step, and time is in minutes from the
/// run's start.
enum class XAxis { Step, Epoch, Time };
inline constexpr std::size_t xAxisCount = 3;

/// NaN if the point has no place on that axis.
double placeOf(const logs::Series& series, std::size_t point, XAxis axis);
double placeOf(const logs::Occurrence& occurrence, XAxis axis);
QString axisName(XAxis axis);
/// The one that a page's view has chosen, if any.
std::optional<XAxis> axisIn(const Json& view);

/// A figure made ready to be drawn, which takes a pass over every point.
struct Drawing {
    struct Settings {
        /// A plot in which no curve has this axis takes its first curve's own.
        std::optional<XAxis> axis;
        double smoothing = 0;
        /// For each run, its place in the palette.
        std::vector<std::size_t> colours;
    };

    struct Mark {
        /// Nothing for a divergence.
        std::optional<logs::Event::Kind> kind;
        double x;
        double y;
        /// By a restart, so that the line does not pass through it.
        bool isDropped;
    };

    struct Trace {
        logs::Curve curve;
        std::size_t colour;
        /// Empty if the series lacks the plot's axis.
        Line line;
        std::optional<Line> smoothed;
        std::vector<Mark> marks;
        /// In a sweep, the highest value but for a few, which may be lone peaks.
        double plateau = -infinity;
        /// In a sweep that is not smoothed, the means of a noisy line's stretches.
        std::optional<Line> pooled;

        /// The line that stands for the run. If that is not `line`, `line` is drawn palely behind it.
        const Line& leadingLine(bool pools) const { return smoothed ? *smoothed : pools && pooled ? *pooled : line; }
    };

    struct Pane {
        /// Less its curves.
        logs::Panel panel;
        XAxis axis = XAxis::Step;
        bool isByIndex = false;
        std::vector<Trace> traces;

        QString xLabel() const;
        /// The finite values of what is drawn in a range of x.
        Line::Extremes extremes(const Interval& range) const;
    };

    Drawing(const logs::Figure& figure, const std::vector<logs::Occurrence>& occurrences, const Settings& settings,
            const Control& control = {});

    /// Whether a pane has pooled lines, and enough of them is in view for them to be drawn.
    bool pools(const Pane& pane, const std::optional<Interval>& zoom) const;

    std::vector<Pane> panes;
    bool sharesY = false;
    /// It has plain lines of many runs. A run then has one colour and one kind of dashes in every pane.
    bool isSweep = false;
    /// Of all the panes on each axis.
    std::array<Interval, xAxisCount> ranges;
};

using DrawingPtr = std::shared_ptr<const Drawing>;

} // namespace ts::gui
