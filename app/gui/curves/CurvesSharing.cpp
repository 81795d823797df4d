// What the Curves page gives to links, notes and workspaces.
#include "app/gui/curves/CurvesPage.h"
#include "core/investigation/ViewJson.h"

namespace ts::gui {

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

Json CurvesPage::state() {
    Json axes = Json::list();
    for (const XAxis axis : {XAxis::Step, XAxis::Epoch, XAxis::Time}) {
        const auto& [zoom, cursor] = m_figure->view().on(axis);
        axes.append(Json::object({{"zoom", toJson(zoom)}, {"cursor", cursor}}));
    }
    Json logChoices = Json::object();
    for (const auto& [title, isLog] : m_figure->logChoices())
        logChoices.set(title.toStdString(), isLog);
    Json state = Json::object({{"axes", axes},
                               {"axis", m_chosenAxis ? static_cast<int>(*m_chosenAxis) : -1},
                               {"figure", m_preset->currentText().toStdString()},
                               {"log", logChoices}});
    m_selection.saveTo(state, m_runs.runs(), m_runs.keys());
    return state;
}

bool CurvesPage::restore(const Json& state) {
    if (m_session.sources().isLoading())
        return false;
    m_selection.restore(state, m_runs.runs(), m_runs.keys());
    for (const XAxis axis : {XAxis::Step, XAxis::Epoch, XAxis::Time}) {
        const Json& saved = state["axes"][static_cast<std::size_t>(axis)];
        const std::optional<double> cursor = saved["cursor"].asNumber();
        m_figure->view().set(axis,
                             {intervalIn(saved["zoom"]), cursor && std::isfinite(*cursor) ? cursor : std::nullopt});
    }
    for (const Json& choice : state["log"].items())
        m_figure->logChoices()[QString::fromStdString(choice.key())] = choice.isTrue();
    m_chosenAxis = axisIn(state);
    m_preset->setCurrentText(QString::fromStdString(state["figure"].spelling()));
    m_tree->refresh();
    redraw();
    return true;
}

QString CurvesPage::subject() const {
    const std::optional<double> step = stepAtCursor();
    return step ? shown(stepSubject(*step)) : QString();
}

std::vector<Link> CurvesPage::links() const {
    return linksFromStep(m_session.sources(), stepAtCursor());
}

} // namespace ts::gui
