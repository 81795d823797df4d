#include "app/gui/report/CurvePictures.h"

#include "app/gui/curveplots/CurvePlot.h"
#include "app/gui/curveplots/RunLegend.h"
#include "app/gui/report/Paper.h"
#include "core/investigation/SeriesSelection.h"
#include "core/tables/Spreadsheet.h"
#include "core/text/Unicode.h"

#include <map>

namespace ts::gui {

Picture figurePicture(const DrawingPtr& drawing) {
    std::map<int, std::vector<std::size_t>> rows;
    int widest = 1;
    for (std::size_t pane = 0; pane < drawing->panes.size(); ++pane) {
        std::vector<std::size_t>& own = rows[drawing->panes[pane].panel.row];
        own.push_back(pane);
        widest = std::max(widest, static_cast<int>(own.size()));
    }
    const int height = std::max(static_cast<int>(rows.size()), 1);
    const QSize size = drawing->panes.size() == 1
                           ? QSize(900, 540)
                           : QSize(std::max(widest * 420, 900), height * 360).boundedTo({8000, 8000});
    const QSize cell((size.width() - 4) / widest, (size.height() - 8) / height);
    const auto layOut = [=](Sheet& sheet) {
        QRect place(QPoint(0, 4), cell);
        for (const auto& [row, panes] : rows) {
            for (const std::size_t pane : panes) {
                CurveView whole;
                CurvePlot plot(whole);
                plot.resize(place.size());
                plot.setPane(drawing, pane);
                sheet.draw(plot, place);
                place.translate(cell.width(), 0);
            }
            place.moveTo(0, place.bottom() + 1);
        }
    };
    return {size, layOut, 1.5};
}

CurveFigures::CurveFigures(const Results& results, logs::LogRequest request)
    : m_results(results), m_request(std::move(request)) {}

DrawingPtr CurveFigures::drawingOf(const logs::Figure& figure, std::optional<XAxis> axis,
                                   const Control& control) const {
    std::map<std::string, std::size_t> given;
    return std::make_shared<const Drawing>(
        figure, m_results.occurrences,
        Drawing::Settings{axis, m_request.output.smoothing.value_or(0), m_results.runs.colours(given)}, control);
}

DrawingPtr CurveFigures::inView(const Json& view, const Control& control) const {
    const RunSet& set = m_results.runs;
    const std::vector<logs::Figure> presets = openPifPafFigures(set.runs, {m_request.figures.hasOwnYAxes, true});
    if (const auto preset = std::ranges::find(presets, view["figure"].spelling(), &logs::Figure::name);
        preset != presets.end())
        return drawingOf(*preset, {}, control);
    SeriesSelection selection;
    selection.meet(set.runs, set.keys);
    selection.restore(view, set.runs, set.keys);
    return drawingOf(selection.figure(set.runs, set.keys), axisIn(view), control);
}

std::vector<Picture> CurveFigures::pictures(const DrawingPtr& drawing, const Json& view) const {
    const int panes = static_cast<int>(drawing->panes.size());
    const int columns = panes > 2 ? 2 : 1;
    const int most = columns * (drawing->isSweep ? 3 : 1);
    const QSize cell(columnWidth / columns, panes == 1 ? 340 : 250);
    const int legendHeight = drawing->isSweep ? 104 : 0;
    const logs::ShortLabels labels = logs::shortLabelsOf(m_results.runs.runs);
    std::vector<Picture> pictures;
    for (int first = 0; first < panes; first += most) {
        const int count = std::min(most, panes - first);
        const QSize size(columnWidth, legendHeight + static_cast<int>(divideUp(count, columns)) * cell.height());
        const auto layOut = [=](Sheet& sheet) {
            CurveView shared;
            shared.restore(view);
            shared.setActivePane(first);
            int top = 0;
            if (drawing->isSweep) { // the plots take the room that it leaves
                RunLegend legend(shared);
                fitToPaper(legend, {columnWidth, legendHeight});
                legend.setRuns(drawing, labels);
                sheet.draw(legend, legend.rect());
                top = legend.height();
            }
            const int height = (size.height() - top) / static_cast<int>(divideUp(count, columns));
            for (int at = 0; at < count; ++at) {
                const QRect place(at % columns * cell.width(), top + at / columns * height, cell.width(), height);
                CurvePlot plot(shared);
                fitToPaper(plot, place.size());
                plot.setSharesLegend(drawing->isSweep);
                plot.setPane(drawing, first + at);
                plot.setLog(isLogIn(view, plot.pane()));
                sheet.draw(plot, place);
            }
        };
        pictures.push_back({size, layOut});
    }
    return pictures;
}

bool isLogIn(const Json& view, const Drawing::Pane& pane) {
    const Json& chosen = view["log"][printable(pane.panel.title)];
    return chosen.isNull() ? pane.panel.logY : chosen.isTrue();
}

Table paneTable(const DrawingPtr& drawing, const Drawing::Pane& pane) {
    const auto places = std::make_shared<std::vector<double>>();
    for (const Drawing::Trace& trace : pane.traces)
        std::ranges::copy(trace.line.x(), std::back_inserter(*places));
    std::ranges::sort(*places);
    places->erase(std::ranges::unique(*places).begin(), places->end());
    const bool isCut = places->size() >= excelRowLimit;
    Table table{pane.panel.title + (isCut ? " (start)" : ""),
                {{pane.xLabel().toStdString(),
                  {},
                  {},
                  Look::Value,
                  [places](std::size_t row) { return Cell((*places)[row]); }}},
                allRows(std::min(places->size(), excelRowLimit - 1))};
    for (const Drawing::Trace& trace : pane.traces)
        table.columns.push_back(
            {trace.curve.label, {}, {}, Look::Value, [drawing, places, &line = trace.line](std::size_t row) {
                 const std::optional<std::size_t> point = line.nearest((*places)[row]);
                 // A chart would draw the text "nan" as 0.
                 return point && line.x()[*point] == (*places)[row] && std::isfinite(line.y()[*point])
                            ? Cell(line.y()[*point])
                            : Cell();
             }});
    return table;
}

} // namespace ts::gui
