// What the Curves page gives to links, notes and workspaces.
#include "app/gui/curves/CurvesPage.h"
#include "core/text/Unicode.h"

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
    Json logChoices = Json::object();
    for (const auto& [title, isLog] : m_figure->logChoices())
        logChoices.set(title.toStdString(), isLog);
    Json state = Json::object({{"axis", m_chosenAxis ? static_cast<int>(*m_chosenAxis) : -1},
                               {"figure", m_preset->currentText().toStdString()},
                               {"log", logChoices}});
    m_figure->view().saveTo(state);
    m_selection.saveTo(state, m_runs.runs(), m_runs.keys());
    return state;
}

bool CurvesPage::restore(const Json& state) {
    if (m_session.sources().isLoading())
        return false;
    if (state.has("found")) {
        showFound(state["found"]);
        return true;
    }
    m_selection.restore(state, m_runs.runs(), m_runs.keys());
    m_figure->view().restore(state);
    for (const Json& choice : state["log"].items())
        m_figure->logChoices()[QString::fromStdString(choice.key())] = choice.isTrue();
    m_chosenAxis = axisIn(state);
    m_preset->setCurrentText(QString::fromStdString(state["figure"].spelling()));
    m_tree->refresh();
    redraw();
    return true;
}

std::vector<Link> CurvesPage::find(const NameFilter& matches, std::size_t most) {
    std::vector<Link> found;
    const auto offer = [&](const std::string& text, const char* kind, Json which) {
        if (found.size() < most)
            found.push_back(
                {printable(text), {"curves", Json::object({{"found", Json::object({{kind, std::move(which)}})}})}});
    };
    std::set<std::string_view> names;
    for (const logs::Run& run : m_runs.runs())
        for (const logs::SeriesPtr& series : run.series)
            if (names.insert(series->name).second && matches(series->name))
                offer(series->name, "series", series->name);
    for (std::size_t run = 0; run < m_runs.runs().size(); ++run)
        if (const std::string& label = m_runs.shortLabels().labels[run];
            matches(m_runs.runs()[run].label) || matches(label))
            offer("run " + label, "run", m_runs.keys()[run]);
    return found;
}

void CurvesPage::showFound(const Json& view) {
    const std::string& name = view["series"].spelling();
    std::vector<std::string> holders;
    for (std::size_t run = 0; run < m_runs.runs().size(); ++run) {
        if (view.has("series") && m_runs.runs()[run].find(name))
            holders.push_back(m_runs.keys()[run]);
        if (view["run"].spelling() == m_runs.keys()[run] && m_runs.isSweep())
            m_figure->view().pin(run);
    }
    if (holders.empty())
        return;
    m_sought = name;
    tick(holders, name, true);
}

QString CurvesPage::caption() const {
    if (m_figure->plots().empty())
        return title();
    QStringList names;
    for (const CurvePlot* plot : m_figure->plots())
        names << plot->title();
    QString text = m_preset->currentIndex() > 0 ? m_preset->currentText()
                   : names.size() > 4 ? tr("%1 and %2 more").arg(names.mid(0, 3).join(", ")).arg(names.size() - 3)
                                      : names.join(", ");
    const CurveView& view = m_figure->view();
    const Drawing::Pane& pane = m_figure->plots().front()->pane();
    if (const std::optional<Interval>& zoom = view.on(pane.axis).zoom)
        text += tr(", %1 %2 to %3").arg(pane.xLabel(), evenNumber(zoom->low), evenNumber(zoom->high));
    if (smoothing() > 0)
        text += tr(", smoothed by %1").arg(smoothing());
    if (view.pinned() && *view.pinned() < m_runs.runs().size())
        text += tr(", with %1 lifted").arg(shown(m_runs.shortLabels().labels[*view.pinned()]));
    return tr("Curves of %1").arg(text);
}

QString CurvesPage::subject() const {
    const std::optional<double> step = stepAtCursor();
    return step ? shown(stepSubject(*step)) : QString();
}

std::vector<Link> CurvesPage::links() const {
    return linksFromStep(m_session.sources(), stepAtCursor());
}

} // namespace ts::gui
