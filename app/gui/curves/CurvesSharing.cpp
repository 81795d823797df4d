// What the Curves page gives to links, workspaces and reports.
#include "app/gui/curves/CurvesPage.h"
#include "app/gui/shell/Pictures.h"
#include "app/gui/shell/StateJson.h"
#include "core/tables/Spreadsheet.h"

namespace ts::gui {
namespace {

/// A row for each x that any curve has, and a column for each curve.
Table tableOf(const DrawingPtr& drawing, const Drawing::Pane& pane, const std::string& xLabel) {
    const auto places = std::make_shared<std::vector<double>>();
    for (const Drawing::Trace& trace : pane.traces)
        std::ranges::copy(trace.line.x(), std::back_inserter(*places));
    std::ranges::sort(*places);
    places->erase(std::ranges::unique(*places).begin(), places->end());
    const bool isCut = places->size() >= excelRowLimit;
    Table table{pane.panel.title + (isCut ? " (start)" : ""),
                {{xLabel, {}, {}, Look::Value, [places](std::size_t row) { return Cell((*places)[row]); }}},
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

} // namespace

std::vector<Index> CurvesPage::dumpedSteps() const {
    const Source* source = m_session.sources().openHolderOf(Role::Baseline, SourceKind::Dump);
    return source ? source->dump->steps() : std::vector<Index>();
}

std::optional<double> CurvesPage::stepAtCursor() const {
    if (m_figure->plots().empty())
        return std::nullopt;
    const Drawing::Pane& pane = m_figure->plots().front()->pane();
    const std::optional<double>& cursor = m_figure->view().on(pane.axis).cursor;
    for (const Drawing::Trace& trace :
         cursor&& pane.axis != XAxis::Step ? std::span(pane.traces) : std::span<const Drawing::Trace>())
        if (const std::optional<std::size_t> point = trace.line.nearest(*cursor);
            point && trace.line.x().size() == trace.curve.series->size())
            if (const double step = placeOf(*trace.curve.series, *point, XAxis::Step); std::isfinite(step))
                return step;
    return pane.axis == XAxis::Step ? cursor : std::nullopt;
}

QJsonObject CurvesPage::state() {
    QJsonArray ticked;
    for (std::size_t run = 0; run < m_runs.runs().size(); ++run)
        for (const logs::SeriesPtr& series : m_runs.runs()[run].series)
            if (m_selection.isTicked(m_runs.keys()[run], series->name))
                ticked.append(QJsonArray{static_cast<int>(run), shown(series->name)});
    QJsonArray axes;
    for (const XAxis axis : {XAxis::Step, XAxis::Epoch, XAxis::Time}) {
        const auto& [zoom, cursor] = m_figure->view().on(axis);
        axes.append(QJsonObject{{"zoom", toJson(zoom)}, {"cursor", cursor ? QJsonValue(*cursor) : QJsonValue()}});
    }
    return {{"ticked", ticked},
            {"axes", axes},
            {"axis", m_chosenAxis ? static_cast<int>(*m_chosenAxis) : -1},
            {"figure", m_preset->currentText()},
            {"options", QJsonObject{{"smoothing", m_smoothing->value()}}}};
}

bool CurvesPage::restore(const QJsonObject& state) {
    if (m_session.sources().isLoading())
        return false;
    const QJsonArray ticked = state["ticked"].toArray();
    for (std::size_t run = 0; run < m_runs.runs().size() && !ticked.isEmpty(); ++run)
        for (const logs::SeriesPtr& series : m_runs.runs()[run].series)
            m_selection.setTicked(m_runs.keys()[run], series->name,
                                  ticked.contains(QJsonArray{static_cast<int>(run), shown(series->name)}));
    for (const XAxis axis : {XAxis::Step, XAxis::Epoch, XAxis::Time}) {
        const QJsonValue saved = state["axes"][static_cast<int>(axis)];
        m_figure->view().set(axis,
                             {intervalIn(saved["zoom"]),
                              saved["cursor"].isDouble() ? std::optional(saved["cursor"].toDouble()) : std::nullopt});
    }
    const int axis = state["axis"].toInt(-1);
    m_chosenAxis =
        axis >= 0 && axis < static_cast<int>(xAxisCount) ? std::optional(static_cast<XAxis>(axis)) : std::nullopt;
    m_smoothing->setValue(state["options"]["smoothing"].toInt(m_smoothing->value()));
    m_preset->setCurrentText(state["figure"].toString());
    m_tree->refresh();
    redraw();
    return true;
}

QString CurvesPage::subject() const {
    const std::optional<double> step = stepAtCursor();
    return step ? tr("step %1").arg(shortNumber(*step, 12)) : QString();
}

std::vector<Link> CurvesPage::links() const {
    const std::optional<double> step = stepAtCursor();
    const std::vector<Index> dumped = dumpedSteps();
    if (!step || dumped.empty())
        return {{tr("Compare the dumps of this step"),
                 {},
                 step ? tr("no dump with steps is open") : tr("point at a step first")}};
    const Index nearest =
        std::ranges::min(dumped, {}, [&](Index each) { return std::abs(static_cast<double>(each) - *step); });
    const Place place{"compare", {{"steps", QJsonArray{qint64{nearest}, qint64{nearest}}}}};
    if (static_cast<double>(nearest) == *step)
        return {{tr("Compare the dumps of step %1").arg(nearest), place}};
    return {{tr("Compare the dumps of %1").arg(subject()), {}, tr("it has none")},
            {tr("Compare those of step %1, the nearest").arg(nearest), place}};
}

void CurvesPage::addTo(Report& document) {
    document.findings.emplace_back("Curves", m_verdict->text().toStdString());
    Table events = logs::occurrenceTable(m_runs.runs(), m_occurrences);
    document.tables.push_back(m_session.notes().annotated(std::move(events), key(), [this](std::size_t row) {
        return tr("step %1").arg(shortNumber(m_occurrences[row].x, 12)).toStdString();
    }));
    document.tables.push_back(logs::seriesTable(m_runs.runs()));
    for (std::size_t index = 0; const CurvePlot* shownPlot : m_figure->plots()) {
        CurveView whole;
        CurvePlot plot(whole);
        plot.resize(1100, 340);
        plot.setPane(shownPlot->drawing(), index++);
        plot.setLog(shownPlot->isLog());
        document.charts.push_back({tableOf(shownPlot->drawing(), plot.pane(), plot.xAxis().label.toStdString()),
                                   plot.pane().panel.yLabel, plot.isLog(), pngOf(plot.picture())});
    }
}

} // namespace ts::gui
