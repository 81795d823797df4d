#include "core/logs/Figures.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts::logs {
namespace {

using enum Curve::Style;

/// A series of points at these epochs.
SeriesPtr seriesOf(const std::string& name, const std::vector<std::pair<double, double>>& points) {
    const auto stamps = std::make_shared<std::vector<Stamp>>();
    Series series{.name = name, .stamps = stamps, .axis = Axis::Epoch};
    for (const auto& [epoch, value] : points) {
        series.rows.push_back(stamps->size());
        series.values.push_back(value);
        stamps->push_back({.epoch = epoch});
    }
    return std::make_shared<const Series>(std::move(series));
}

SeriesPtr withoutEpochZero(const SeriesPtr& series) {
    std::vector<std::pair<double, double>> points;
    for (std::size_t point = 0; point < series->size(); ++point)
        if (series->x(point) != 0)
            points.emplace_back(series->x(point), series->values[point]);
    return points.size() == series->size() ? series : seriesOf(series->name, points);
}

bool allExceedMinusATenth(const Panel& panel) {
    return std::ranges::none_of(panel.curves, [](const Curve& curve) {
        return curve.series->least && curve.series->values[*curve.series->least] <= -0.1;
    });
}

void spanLastFive(Panel& panel) {
    Interval range;
    for (const Curve& curve : panel.curves)
        for (const double value : std::span(curve.series->values).last(std::min<std::size_t>(curve.series->size(), 5)))
            if (std::isfinite(value))
                range.include({value, value});
    if (range.length() > 0)
        panel.yRange = {range.low - 0.08 * range.length(), range.high + 0.08 * range.length()};
}

class Builder {
public:
    Builder(const std::vector<Run>& runs, const FigureOptions& options) : m_runs(runs), m_options(options) {}

    std::vector<Figure> build() {
        add("time", {panel("Time since the start", "time [h]", "train/hours", Line)});
        add("epoch-time", {panel("Time for an epoch", "epoch-time [min]", "train-epoch/minutes", Dots)});
        add("lr", {panel("Learning rate", "learning rate", "train/lr", Line)}, [](Panel& each) { each.logY = true; });
        add("epoch-loss", {epochPanel("Loss by epoch", "loss")});
        add("epoch-heads",
            fieldGrid({"val-epoch/head/", "train-epoch/head/"},
                      [this](const std::string& field) { return epochPanel(field, "head/" + field); }),
            spanLastFive);
        add("preprocess",
            {panel("Share of time spent on loading data", "data preprocessing time [%]", "train/preprocess_percent",
                   Banded)},
            [](Panel& each) { each.yRange = {0, 100}; });
        add("train-loss", {trainLoss()});
        add("train-heads", fieldGrid({"train/head/"}, [this](const std::string& field) {
                return panel(field, "training loss", "train/head/" + field, Banded);
            }));
        if (m_options.showSigmas)
            add("mtl-sigmas", fieldGrid({"train/sigma/"}, [this](const std::string& field) {
                    return panel(field, "sigma", "train/sigma/" + field, Banded);
                }));
        for (Figure& figure : m_figures)
            chooseScales(figure);
        std::vector<std::string> groups;
        for (const std::string& name : endingsAfter({"eval"}))
            if (const std::string group = "eval" + name.substr(0, name.find('/'));
                std::ranges::count(groups, group) == 0)
                addEvaluation(groups.emplace_back(group));
        return std::move(m_figures);
    }

private:
    void add(const std::string& name, std::vector<Panel> panels, void (*adjust)(Panel&) = nullptr) {
        std::erase_if(panels, [](const Panel& each) { return each.curves.empty(); });
        if (adjust)
            std::ranges::for_each(panels, adjust);
        if (!panels.empty())
            m_figures.push_back({name, std::move(panels), !m_options.hasOwnYAxes});
    }

    /// Panels that share y must agree on its scale.
    static void chooseScales(Figure& figure) {
        const bool isSigmas = figure.name == "mtl-sigmas";
        if (!isSigmas && figure.name != "train-loss" && figure.name != "train-heads")
            return;
        for (Panel& each : figure.panels) {
            each.logY =
                figure.sharesY ? std::ranges::all_of(figure.panels, allExceedMinusATenth) : allExceedMinusATenth(each);
            if (isSigmas)
                each.yRange = each.logY ? Interval{0.003, 3} : Interval{-0.1, 1.1};
        }
    }

    void addCurves(Panel& to, const std::string& name, Curve::Style style, const std::string& suffix = {},
                   double opacity = 1) const {
        for (std::size_t run = 0; run < m_runs.size(); ++run)
            if (const SeriesPtr series = m_runs[run].isOpenPifPaf() ? m_runs[run].find(name) : nullptr)
                to.curves.push_back({series, run, m_runs[run].label + suffix, style, opacity, 0,
                                     style == Banded ? bandOf(m_runs[run], *series) : std::vector<BandBin>()});
    }

    Panel panel(const std::string& title, const std::string& yLabel, const std::string& name,
                Curve::Style style) const {
        Panel result{title, yLabel};
        addCurves(result, name, style);
        return result;
    }

    Panel epochPanel(const std::string& title, const std::string& name) const {
        Panel result{title, "loss"};
        addCurves(result, "val-epoch/" + name, Dots, " (val)");
        addCurves(result, "train-epoch/" + name, DottedCrosses, " (train)");
        for (Curve& curve : result.curves)
            curve.series = withoutEpochZero(curve.series);
        std::erase_if(result.curves, [](const Curve& curve) { return curve.series->size() == 0; });
        return result;
    }

    Panel trainLoss() const {
        Panel result = panel("Training loss", "training loss", "train/loss", Banded);
        for (const std::string& index : endingsAfter({"train/loss_"}))
            if (parseNumber<int>(index))
                addCurves(result, "train/loss_" + index, Banded, " (" + index + ")", 0.5);
        return result;
    }

    /// What follows one of the prefixes in any series' name, once each.
    std::vector<std::string> endingsAfter(const std::vector<std::string>& prefixes) const {
        std::vector<std::string> endings;
        for (const Run& run : m_runs)
            for (const SeriesPtr& series : run.series)
                for (const std::string& prefix : prefixes)
                    if (run.isOpenPifPaf() && series->name.starts_with(prefix) &&
                        std::ranges::count(endings, series->name.substr(prefix.size())) == 0)
                        endings.push_back(series->name.substr(prefix.size()));
        return endings;
    }

    template <class Make> std::vector<Panel> fieldGrid(const std::vector<std::string>& prefixes, Make make) const {
        std::vector<Panel> panels;
        std::vector<std::string> rows;
        for (const std::string& field : endingsAfter(prefixes)) {
            const std::string row = field.find('.') == std::string::npos ? "" : field.substr(0, field.find('.'));
            if (std::ranges::count(rows, row) == 0)
                rows.push_back(row);
            panels.emplace_back(make(field)).row = static_cast<int>(std::ranges::find(rows, row) - rows.begin());
        }
        return panels;
    }

    void addEvaluation(const std::string& group) {
        const auto lastOf = [&](std::size_t run, const char* name) {
            const SeriesPtr series = m_runs[run].find(group + "/" + name);
            return series ? series->values.back() : absent;
        };
        std::vector<Panel> grid;
        for (const std::string& label : endingsAfter({group + "/"})) {
            if (label == "gmacs" || label == "mparams")
                continue;
            Panel& each = grid.emplace_back(panel(label, label, std::string(group).append("/").append(label), Dots));
            each.row = label.starts_with("AR") ? 1 : 0;
            for (Curve& curve : each.curves) // the first panel has the legend
                curve.label = grid.size() > 1
                                  ? ""
                                  : curve.label + (std::isnan(lastOf(curve.run, "AP"))
                                                       ? ""
                                                       : fmt::format(" (AP={:.1f}%)", 100 * lastOf(curve.run, "AP")));
        }
        add(group, std::move(grid));

        std::vector<Panel> costs{{.title = "AP against operations", .xLabel = "GMACs"},
                                 {.title = "AP against size", .xLabel = "million parameters"}};
        for (Panel& each : costs) {
            Interval range{0.57, 0.57};
            for (std::size_t run = 0; run < m_runs.size(); ++run) {
                const double cost = lastOf(run, &each == costs.data() ? "gmacs" : "mparams");
                if (const double ap = lastOf(run, "AP"); std::isfinite(cost + ap + lastOf(run, "gmacs"))) {
                    each.curves.push_back({seriesOf("AP", {{cost, ap}}), run, m_runs[run].label, Label});
                    range.include({ap, ap});
                }
            }
            each.yLabel = "AP";
            each.yRange = {range.low < 0.57 ? range.low - 0.03 : 0.56, range.high + 0.03};
        }
        add(group + "-ops", std::move(costs));
    }

    const std::vector<Run>& m_runs;
    const FigureOptions& m_options;
    std::vector<Figure> m_figures;
};

} // namespace

std::vector<Figure> openPifPafFigures(const std::vector<Run>& runs, const FigureOptions& options) {
    return Builder(runs, options).build();
}

} // namespace ts::logs
