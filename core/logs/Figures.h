#pragma once

// What to plot, with no word on how.

#include "core/compute/Scan.h"
#include "core/logs/Analysis.h"

namespace ts::logs {

struct Curve {
    enum class Style { Line, Dots, DottedCrosses, Banded, Label };

    SeriesPtr series;
    /// The place of its run among the runs.
    std::size_t run = 0;
    /// Empty to stay out of the legend.
    std::string label;
    Style style = Style::Line;
    double opacity = 1;
    /// Which of a run's series in the panel it is, if they are to differ in colour.
    std::size_t variant = 0;
    /// If Banded; without one, the points are drawn.
    std::vector<BandBin> band;
};

struct Panel {
    std::string title;
    std::string yLabel;
    bool logY = false;
    /// Nothing follows the data in view.
    std::optional<Interval> yRange;
    /// Set if x is no place in training, but kept as the points' epochs all the same.
    std::string xLabel;
    std::vector<Curve> curves;
    int row = 0;
};

struct Figure {
    std::string name;
    std::vector<Panel> panels;
    bool sharesY = false;
};

struct FigureOptions {
    bool hasOwnYAxes = false;
    bool showSigmas = false;

    bool operator==(const FigureOptions&) const = default;
};

/// The series of these names in each run, overlaid. `wants` may leave some out.
Panel overlayOf(const std::vector<Run>& runs, const std::vector<std::string>& names,
                const std::function<bool(const Run&, const std::string&)>& wants = {});
/// Those for which the OpenPifPaf runs have data.
std::vector<Figure> openPifPafFigures(const std::vector<Run>& runs, const FigureOptions& options);
/// OpenPifPaf's, and one for each series of the other runs. Their names differ, and are safe as file names.
std::vector<Figure> figuresOf(const std::vector<Run>& runs, const FigureOptions& options);

} // namespace ts::logs
