#include "app/gui/report/Illustrations.h"

#include "app/gui/report/CurvePictures.h"
#include "app/gui/report/PairFigures.h"
#include "app/gui/report/TensorPictures.h"
#include "app/gui/report/TracePictures.h"
#include "core/investigation/SeriesSelection.h"
#include "core/tables/Spreadsheet.h"
#include "core/text/Unicode.h"

namespace ts::gui {
namespace {

/// The origin, and then the failing pairs with the largest error.
std::vector<std::size_t> worstRows(const Comparison& comparison) {
    const std::vector<PairRow>& rows = comparison.rows;
    std::vector<std::size_t> worst = allRows(rows.size());
    const std::optional<std::size_t> origin = comparison.origin();
    std::erase_if(worst,
                  [&](std::size_t row) { return !rows[row].metrics || (row != origin && !rows[row].diverges()); });
    std::ranges::stable_sort(worst, std::greater(), [&](std::size_t row) {
        return std::tuple(row == origin, rows[row].cause == Cause::Introduced, rows[row].error());
    });
    worst.resize(std::min<std::size_t>(worst.size(), 3));
    return worst;
}

std::string captionOf(const PairRow& row) {
    std::string caption = row.label();
    for (const Hint& hint : row.hints)
        caption += (&hint == row.hints.data() ? ": " : " ") + hint.text;
    return caption;
}

Table errorTable(const std::shared_ptr<const Comparison>& comparison) {
    const auto relDiff = [comparison](std::size_t row) { // a log axis has no place for 0
        const Metrics* metrics = comparison->rows[row].metrics.get();
        return metrics && metrics->finite && metrics->finite->relDiff > 0 ? Cell(metrics->finite->relDiff) : Cell();
    };
    return {"Error by layer",
            {{"pair, in execution order",
              {},
              {},
              Look::Count,
              [](std::size_t row) { return Cell(static_cast<Index>(row)); }},
             {"rel_diff", {}, {}, Look::Error, relDiff}},
            allRows(std::min(comparison->rows.size(), excelRowLimit - 1))};
}

} // namespace

Illustrations::Illustrations(const Investigation& investigation, const Results& results, const BackendPtr& backend,
                             const Control& control) {
    if (results.comparison && !results.comparison->rows.empty())
        addComparison(results, *backend, control.quiet());
    if (results.rotation) {
        const QString whose = results.rotated == Baseline ? "baseline"
                              : results.rotated == Target ? "target"
                                                          : "target − baseline";
        m_pictures.emplace_back("The rotation of " + results.rotation->name,
                                rotationPicture(results.rotation, whose, results.rotated, backend, control.quiet()));
    }
    addCurves(investigation, results, control.quiet());
    if (!results.traced.empty())
        m_pictures.emplace_back("Where the time goes",
                                timeBarsPicture(results.breakdown, results.tracedTable, results.traced));
}

void Illustrations::addComparison(const Results& results, const Backend& backend, const Control& control) {
    const Comparison& comparison = *results.comparison;
    m_charts.push_back({{errorTable(results.comparison), "rel_diff", true}, errorPicture(results.roster)});
    for (const std::size_t row : worstRows(comparison))
        if (std::optional<Picture> maps = pairPicture(
                comparison.rows[row], results.saved ? &results.saved->previews[row] : nullptr, backend, control))
            m_pictures.emplace_back(captionOf(comparison.rows[row]), std::move(*maps));
    if (std::optional<Picture> tokens = perTokenPicture(comparison.rows))
        m_pictures.emplace_back("The error of each token", std::move(*tokens));
}

void Illustrations::addCurves(const Investigation& investigation, const Results& results, const Control& control) {
    const RunSet& set = results.runs;
    const logs::LogRequest& request = investigation.requests.log;
    const Json& view = investigation.views["curves"];
    std::map<std::string, std::size_t> given;
    const auto drawingOf = [&](const logs::Figure& figure, std::optional<XAxis> axis) {
        return std::make_shared<const Drawing>(
            figure, results.occurrences,
            Drawing::Settings{axis, request.output.smoothing.value_or(0), set.colours(given)}, control);
    };

    // The figure that the page has in view becomes charts.
    SeriesSelection selection;
    selection.meet(set.runs, set.keys);
    selection.restore(view, set.runs, set.keys);
    const std::vector<logs::Figure> presets = openPifPafFigures(set.runs, {request.figures.hasOwnYAxes, true});
    const auto preset = std::ranges::find(presets, view["figure"].spelling(), &logs::Figure::name);
    const DrawingPtr drawing = preset != presets.end() ? drawingOf(*preset, {})
                                                       : drawingOf(selection.figure(set.runs, set.keys), axisIn(view));
    for (std::size_t at = 0; at < drawing->panes.size(); ++at) {
        const Drawing::Pane& pane = drawing->panes[at];
        const Json& chosen = view["log"][printable(pane.panel.title)];
        const bool isLog = chosen.isNull() ? pane.panel.logY : chosen.isTrue();
        m_charts.push_back({{paneTable(drawing, pane), pane.panel.yLabel, isLog}, panePicture(drawing, at, isLog)});
    }
    for (const logs::Figure& figure : openPifPafFigures(set.runs, request.figures)) {
        if (figure.name == view["figure"].spelling())
            continue;
        m_pictures.emplace_back(figure.name, figurePicture(drawingOf(figure, {}))).second.magnification = 1;
    }
}

void Illustrations::addTo(Report& report) const {
    for (const auto& [chart, picture] : m_charts)
        report.charts.emplace_back(chart).png = pngOf(picture.image());
    for (const auto& [caption, picture] : m_pictures)
        report.pictures.push_back({caption, pngOf(picture.image())});
}

} // namespace ts::gui
