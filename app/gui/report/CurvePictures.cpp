#include "app/gui/report/CurvePictures.h"

#include "app/gui/curveplots/CurvePlot.h"
#include "core/tables/Spreadsheet.h"

#include <map>

namespace ts::gui {
namespace {

void drawPane(Sheet& sheet, const DrawingPtr& drawing, std::size_t pane, std::optional<bool> isLog,
              const QRect& place) {
    CurveView whole;
    CurvePlot plot(whole);
    plot.setPane(drawing, pane);
    plot.setLog(isLog);
    sheet.draw(plot, place);
}

} // namespace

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
                drawPane(sheet, drawing, pane, {}, place);
                place.translate(cell.width(), 0);
            }
            place.moveTo(0, place.bottom() + 1);
        }
    };
    return {size, layOut, 1.5};
}

Picture panePicture(const DrawingPtr& drawing, std::size_t pane, bool isLog) {
    static constexpr QRect place(0, 0, 1100, 340);
    return {place.size(), [=](Sheet& sheet) { drawPane(sheet, drawing, pane, isLog, place); }};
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
