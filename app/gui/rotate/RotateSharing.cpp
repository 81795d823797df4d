// What the Rotate page gives to links, notes and workspaces.
#include "app/gui/rotate/RotatePage.h"
#include "app/gui/tensorplots/ViewState.h"
#include "app/gui/tensorview/ShownValues.h"
#include "core/text/Unicode.h"

namespace ts::gui {

Json RotatePage::state() {
    Json state = Json::object({{"source", static_cast<int>(m_ranking.channel())}, {"tensor", subject().toStdString()}});
    addViewState(m_view->view(), state);
    return state;
}

bool RotatePage::restore(const Json& state) {
    if (m_session.sources().isLoading())
        return false;
    const std::vector<Channel> channels = m_ranking.channels();
    if (const auto channel = std::ranges::find(channels, state["source"].asInteger().value_or(0),
                                               [](Channel each) { return static_cast<Index>(each); });
        channel != channels.end() && *channel != m_ranking.channel()) {
        m_ranking.setChannel(*channel);
        return false;
    }
    const std::vector<RankedTensor>& tensors = *m_ranking.tensors();
    const auto wanted = std::ranges::find_if(tensors, [&](const RankedTensor& each) {
        return printable(each.name) == state["tensor"].spelling() || printable(each.name) == state["name"].spelling();
    });
    if (wanted == tensors.end())
        return m_session.jobs().isIdle();
    m_chosen = wanted->name;
    if (m_table->currentRow() != wanted - tensors.begin()) {
        m_table->setCurrentRow(wanted - tensors.begin());
        studySelection();
    }
    if (!m_studyJob.isRunning())
        restoreViewState(m_view->view(), state);
    return !m_studyJob.isRunning();
}

QString RotatePage::subject() const {
    return m_table->currentRow() ? shown((*m_ranking.tensors())[*m_table->currentRow()].name) : QString();
}

std::vector<Link> RotatePage::find(const NameFilter& matches, std::size_t most) {
    std::vector<Link> found;
    for (const RankedTensor& ranked : *m_ranking.tensors())
        if (found.size() < most && matches(ranked.name))
            found.push_back({printable(ranked.name),
                             {"rotate", Json::object({{"source", static_cast<int>(m_ranking.channel())},
                                                      {"tensor", printable(ranked.name)}})}});
    return found;
}

QString RotatePage::caption() const {
    return Page::caption() + (m_view->verdict().isEmpty() ? QString() : ". " + m_view->verdict());
}

std::optional<NamedTensor> RotatePage::values(Extent extent) {
    return valuesShown(m_view->view(), m_view->maps(), subject().toStdString(), extent);
}

} // namespace ts::gui
