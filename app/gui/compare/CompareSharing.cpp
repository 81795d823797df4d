// What the Compare page gives to links, notes, workspaces and reports.
#include "app/gui/compare/ComparePage.h"
#include "app/gui/tensorplots/ViewState.h"
#include "app/gui/tensorview/ShownValues.h"
#include "core/text/Unicode.h"

namespace ts::gui {

Json ComparePage::state() {
    Json steps = Json::list();
    for (const Role role : bothRoles)
        if (const OpenSource* source = m_session.sources().openHolderOf(role))
            steps.append(source->step);
    Json state = Json::object({{"steps", steps},
                               {"filter", m_list->filterText().toStdString()},
                               {"pair", subject().toStdString()},
                               {"view", keyOf(shownView())},
                               {"choices", m_choices.json()},
                               {"colours", toJson(m_maps->colours().choice())},
                               {"table", m_list->showsTable()}});
    addViewState(m_view, state);
    return state;
}

bool ComparePage::showKept(const Json& place) {
    Sources& sources = m_session.sources();
    // Even if it is open: another run may since have written into the same folder.
    if (!sources.isLoading() && !std::exchange(m_isOpeningKept, true))
        sources.openAlone(place["kept"].spelling());
    if (m_live.isMeasuring() || sources.isLoading())
        return false;
    m_isOpeningKept = false;
    if (const std::optional<std::size_t> row = keptOffender(m_live.roster(), place["name"].spelling())) {
        showView(View::Maps);
        m_list->setFilterText({});
        m_list->select(*row);
        m_finder.goToExtreme(Baseline);
    }
    return true;
}

bool ComparePage::restore(const Json& state) {
    if (state.has("kept"))
        return showKept(state);
    m_isOpeningKept = false;
    const std::vector<Json>& steps = state["steps"].items();
    for (std::size_t at = 0; at < std::min(steps.size(), bothRoles.size()); ++at) {
        const OpenSource* source = m_session.sources().openHolderOf(bothRoles[at]);
        if (const std::optional<Index> step = steps[at].asInteger();
            source && source->step != step && (!step || std::ranges::binary_search(source->dump->steps(), *step)))
            m_session.sources().chooseStep(source, step);
    }
    showView(state["view"].asChoice(View::Logits).value_or(View::Maps));
    if (m_live.isMeasuring() || m_session.sources().isLoading())
        return false;
    if (state.has("entry")) {
        showEntry(state);
        return true;
    }
    m_list->setFilterText(QString::fromStdString(state["filter"].spelling()));

    if (const std::optional<std::size_t> wanted = rowNamedIn(state, m_live.rows()); wanted || m_live.origin())
        m_list->select(wanted ? *wanted : *m_live.origin());
    if (state.has("table"))
        m_list->setShowsTable(state["table"].isTrue());
    m_maps->colours().setChoice(coloursIn(state["colours"], m_maps->colours().choice()));
    restoreViewState(m_view, state);
    if (state.has("choices"))
        m_choices = ViewChoices::in(state["choices"]);
    m_boards->invalidate();
    return true;
}

QString ComparePage::subject() const {
    return selectedRow() ? shown(selectedRow()->label()) : QString();
}

QString ComparePage::caption() const {
    const View view = shownView();
    return view == View::Overview || view == View::Logits ? titleOf(view)
                                                          : tr("%1 of %2").arg(titleOf(view), subject());
}

std::vector<Link> ComparePage::find(const NameFilter& matches, std::size_t most) {
    std::vector<Link> found;
    const View view = shownView() == View::Overview || shownView() == View::Logits ? View::Maps : shownView();
    for (const PairRow& row : m_live.rows())
        if (found.size() < most && matches(row.name))
            found.push_back({printable(row.label()),
                             {"compare", Json::object({{"pair", printable(row.label())}, {"view", keyOf(view)}})}});
    return found;
}

std::vector<Link> ComparePage::links() const {
    return linksFromPair(m_session.sources(), m_live.saved() ? nullptr : selectedRow());
}

std::optional<NamedTensor> ComparePage::values(Extent extent) {
    return selectedRow() && !m_live.saved() ? valuesShown(m_view, *m_maps, selectedRow()->name, extent) : std::nullopt;
}

void ComparePage::share(Results& results) const {
    m_live.share(results);
}

} // namespace ts::gui
