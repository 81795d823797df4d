// What the Compare page gives to links, notes, workspaces and reports.
#include "app/gui/compare/ComparePage.h"
#include "app/gui/tensorview/ViewState.h"
#include "core/text/Unicode.h"

namespace ts::gui {

Json ComparePage::state() {
    Json steps = Json::list();
    for (const Role role : bothRoles)
        if (const OpenSource* source = m_session.sources().openHolderOf(role))
            steps.append(source->step);
    Json state = Json::object(
        {{"steps", steps}, {"filter", m_list->filterText().toStdString()}, {"pair", subject().toStdString()}});
    addViewState(m_view, state);
    return state;
}

bool ComparePage::restore(const Json& state) {
    const std::vector<Json>& steps = state["steps"].items();
    for (std::size_t at = 0; at < std::min(steps.size(), bothRoles.size()); ++at) {
        const OpenSource* source = m_session.sources().openHolderOf(bothRoles[at]);
        if (const std::optional<Index> step = steps[at].asInteger();
            source && source->step != step && (!step || std::ranges::binary_search(source->dump->steps(), *step)))
            m_session.sources().chooseStep(source, step);
    }
    if (m_live.isMeasuring() || m_session.sources().isLoading())
        return false;
    if (state.has("entry")) {
        showEntry(state);
        return true;
    }
    m_list->setFilterText(QString::fromStdString(state["filter"].spelling()));

    const std::vector<PairRow>& rows = m_live.rows();
    const auto wanted = std::ranges::find_if(
        rows, [&label = state["pair"].spelling(), &name = state["name"].spelling()](const PairRow& row) {
            return name.empty() ? printable(row.label()) == label : row.name == name;
        });
    if (wanted != rows.end())
        m_list->select(wanted - rows.begin());
    else if (const std::optional<std::size_t> origin = m_live.comparison().origin())
        m_list->select(*origin);
    restoreViewState(m_view, state);
    return true;
}

QString ComparePage::subject() const {
    return selectedRow() ? shown(selectedRow()->label()) : QString();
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
