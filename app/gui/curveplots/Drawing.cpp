#include "app/gui/curveplots/Drawing.h"

#include <QObject>

#include <algorithm>
#include <numeric>
#include <queue>

namespace ts::gui {
namespace {

/// The places of a series' points on an axis.
class Places {
public:
    Places(const logs::Series& series, XAxis axis) : m_series(series), m_axis(axis) {
        for (auto stamp = series.stamps->begin();
             axis == XAxis::Time && std::isnan(m_start) && stamp != series.stamps->end(); ++stamp)
            m_start = stamp->time;
    }

    double operator()(std::size_t point) const {
        return m_axis == XAxis::Step && m_series.axis == logs::Axis::Index ? static_cast<double>(point)
                                                                           : (*this)(m_series.stamp(point));
    }
    double operator()(const logs::Stamp& stamp) const {
        return m_axis == XAxis::Step ? stamp.step : m_axis == XAxis::Epoch ? stamp.epoch : (stamp.time - m_start) / 60;
    }
    double operator()(const logs::Occurrence& occurrence) const {
        return occurrence.dropped ? (*this)(*occurrence.dropped) : (*this)(occurrence.point);
    }

private:
    const logs::Series& m_series;
    XAxis m_axis;
    double m_start = logs::absent;
};

double plateauOf(const std::vector<double>& values) {
    const std::size_t mostPeaks = values.size() < 100 ? 0 : std::clamp<std::size_t>(values.size() / 200, 2, 50);
    std::priority_queue<double, std::vector<double>, std::greater<>> highest;
    for (const double value : values) {
        if (!std::isfinite(value) || (highest.size() > mostPeaks && value <= highest.top()))
            continue;
        highest.push(value);
        if (highest.size() > mostPeaks + 1)
            highest.pop();
    }
    return highest.empty() ? -infinity : highest.top();
}

/// Nothing for a line that is short, or too smooth to hide others. Lone peaks are left out of the means, where they
/// would show again beside their true place.
std::optional<Line> pooledLineOf(const Line& line, double plateau) {
    constexpr std::size_t means = 120;
    const std::size_t block = line.y().size() / means;
    double travelled = 0;
    for (std::size_t point = 1; point < line.y().size(); ++point)
        if (const double step = std::abs(line.y()[point] - line.y()[point - 1]); std::isfinite(step))
            travelled += step;
    const Interval values = line.extremes({0, line.y().size()}).values;
    if (block < 4 || !(travelled > 4 * (plateau - values.low)))
        return std::nullopt;
    const auto x = std::make_shared<std::vector<double>>();
    std::vector<double> y;
    for (const Line::Stretch& points : line.within(line.xRange(), false)) {
        for (std::size_t first = points.first; first < points.end; first += block) {
            const std::size_t end = std::min(first + block, points.end);
            double sum = 0;
            double count = 0;
            for (const double value : std::span(line.y()).subspan(first, end - first)) {
                const bool counts = std::isfinite(value) && value - plateau <= plateau - values.low;
                sum += counts ? value : 0;
                count += counts ? 1 : 0;
            }
            x->push_back(std::midpoint(line.x()[first], line.x()[end - 1]));
            y.push_back(count > 0 ? sum / count : logs::absent);
        }
    }
    return Line(x, std::move(y));
}

bool isOfASweep(const logs::Figure& figure, std::size_t runs) {
    for (const logs::Panel& panel : figure.panels) {
        for (const logs::Curve& curve : panel.curves) {
            if (curve.style != logs::Curve::Style::Line)
                return false;
            runs = std::max(runs, curve.run + 1);
        }
    }
    return runs >= logs::fewestRunsOfASweep;
}

Drawing::Trace traceOf(const logs::Curve& curve, XAxis axis, const std::vector<logs::Occurrence>& occurrences,
                       const Drawing::Settings& settings, bool isSweep) {
    const logs::Series& series = *curve.series;
    const Places places(series, axis);
    const bool isBanded = !curve.band.empty() && axis == XAxis::Epoch;
    const bool isSmoothed = settings.smoothing > 0 && !isBanded && curve.style != logs::Curve::Style::Label;
    const std::vector<double> smooth =
        isSmoothed ? logs::smoothed(series.values, settings.smoothing) : std::vector<double>();
    const auto x = std::make_shared<std::vector<double>>();
    std::array<std::vector<double>, 2> y;
    x->reserve(series.size());
    y[0].reserve(series.size());
    for (std::size_t point = 0; point < (isBanded ? curve.band.size() : series.size()); ++point) {
        if (const double place = isBanded ? curve.band[point].x : places(point); std::isfinite(place)) {
            x->push_back(place);
            y[0].push_back(isBanded ? curve.band[point].mean : series.values[point]);
            if (isSmoothed)
                y[1].push_back(smooth[point]);
        }
    }
    const std::size_t own = curve.run < settings.colours.size() ? settings.colours[curve.run] : curve.run;
    const std::size_t used = settings.colours.empty() ? 1 : std::ranges::max(settings.colours) + 1;
    Drawing::Trace trace{curve, isSweep ? own : own + curve.variant * used, Line(x, std::move(y[0]))};
    if (isSweep)
        trace.plateau = plateauOf(trace.line.y());
    if (isSweep && !isSmoothed)
        trace.pooled = pooledLineOf(trace.line, trace.plateau);
    if (!isBanded)
        trace.curve.band.clear();
    if (isSmoothed)
        trace.smoothed.emplace(x, std::move(y[1]));
    for (const logs::Occurrence& each : occurrences)
        if (each.series == curve.series && std::isfinite(places(each)) &&
            !(isBanded && each.kind == logs::Event::Kind::Spike))
            trace.marks.push_back({each.kind, places(each), each.value, each.dropped.has_value()});
    return trace;
}

XAxis ownAxisOf(const logs::Series& series) {
    return series.axis == logs::Axis::Epoch ? XAxis::Epoch : XAxis::Step;
}

} // namespace

double placeOf(const logs::Series& series, std::size_t point, XAxis axis) {
    return Places(series, axis)(point);
}

double placeOf(const logs::Occurrence& occurrence, XAxis axis) {
    return Places(*occurrence.series, axis)(occurrence);
}

QString axisName(XAxis axis) {
    return axis == XAxis::Step    ? QObject::tr("step")
           : axis == XAxis::Epoch ? QObject::tr("epoch")
                                  : QObject::tr("time [min]");
}

std::optional<XAxis> axisIn(const Json& view) {
    const std::optional<Index> axis = view["axis"].asInteger();
    return axis >= 0 && axis < static_cast<Index>(xAxisCount) ? std::optional(static_cast<XAxis>(*axis)) : std::nullopt;
}

QString Drawing::Pane::xLabel() const {
    return !panel.xLabel.empty() ? shown(panel.xLabel) : isByIndex ? QObject::tr("index") : axisName(axis);
}

Line::Extremes Drawing::Pane::extremes(const Interval& range) const {
    Line::Extremes total;
    for (const Trace& trace : traces) {
        for (const Line::Stretch& points : trace.line.within(range, true))
            total.include(trace.line.extremes(points));
        for (const Line::Stretch& points :
             trace.smoothed ? trace.smoothed->within(range, true) : std::vector<Line::Stretch>())
            total.include(trace.smoothed->extremes(points));
        for (const logs::BandBin& bin : trace.curve.band)
            for (const double edge : {bin.min, bin.max})
                if (range.contains(bin.x))
                    total.include(edge);
        for (const Mark& mark : trace.marks)
            if (mark.isDropped && std::isfinite(mark.y) && range.contains(mark.x))
                total.include(mark.y);
    }
    return total;
}

bool Drawing::pools(const Pane& pane, const std::optional<Interval>& zoom) const {
    return (!zoom || zoom->length() > ranges[static_cast<std::size_t>(pane.axis)].length() / 5) &&
           std::ranges::any_of(pane.traces, [](const Trace& trace) { return trace.pooled.has_value(); });
}

Drawing::Drawing(const logs::Figure& figure, const std::vector<logs::Occurrence>& occurrences, const Settings& settings,
                 const Control& control)
    : sharesY(figure.sharesY), isSweep(isOfASweep(figure, settings.colours.size())) {
    for (const logs::Panel& panel : figure.panels) {
        if (panel.curves.empty())
            continue;
        Pane& pane = panes.emplace_back(Pane{panel});
        pane.panel.curves.clear();
        const auto hasWanted = [&](const logs::Curve& curve) {
            return std::isfinite(placeOf(*curve.series, curve.series->size() - 1, *settings.axis));
        };
        pane.axis = settings.axis && std::ranges::any_of(panel.curves, hasWanted)
                        ? *settings.axis
                        : ownAxisOf(*panel.curves.front().series);
        pane.isByIndex = pane.axis == XAxis::Step && panel.curves.front().series->axis == logs::Axis::Index;
        for (const logs::Curve& curve : panel.curves) {
            control.check();
            pane.traces.push_back(traceOf(curve, pane.axis, occurrences, settings, isSweep));
            Interval& range = ranges[static_cast<std::size_t>(pane.axis)];
            range.include(pane.traces.back().line.xRange());
            for (const Mark& mark : pane.traces.back().marks) // the run may not have come back to a dropped one yet
                range.include(Interval{mark.x, mark.x});
        }
    }
}

} // namespace ts::gui
