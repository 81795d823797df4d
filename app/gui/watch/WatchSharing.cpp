// What the Watch page gives to links, notes, workspaces and exports.
#include "app/gui/watch/WatchPage.h"
#include "core/text/Unicode.h"
#include "core/watch/WatchOutput.h"

namespace ts::gui {

Json WatchPage::state() {
    Json state = m_view.json(*m_record);
    state.set("run", m_runs->currentText().toStdString());
    return state;
}

bool WatchPage::restore(const Json& state) {
    if (m_session.sources().isLoading())
        return false;
    showRun(QString::fromStdString(state["run"].spelling()));
    m_view = WatchView::in(state, *m_record);
    m_hasChosen = state.has("tensor");
    showView();
    return true;
}

QString WatchPage::subject() const {
    return m_view.tensor ? shown(m_record->tensors[*m_view.tensor].name) : QString();
}

std::vector<Link> WatchPage::find(const NameFilter& matches, std::size_t most) {
    std::vector<Link> found;
    for (std::size_t at = 0; at < m_record->tensors.size() && found.size() < most; ++at) {
        const watch::Watched& tensor = m_record->tensors[at];
        if (!matches(tensor.name))
            continue;
        Json view = WatchView{groupOf(tensor), m_view.showsChange, {}, at, m_view.steps}.json(*m_record);
        view.set("run", m_runs->currentText().toStdString());
        found.push_back({printable(tensor.name), {"watch", std::move(view)}});
    }
    return found;
}

QString WatchPage::caption() const {
    return subject().isEmpty() ? title() : tr("%1, with the curve of %2").arg(m_board->map().title(), subject());
}

std::optional<Export> WatchPage::exportTables() const {
    if (m_record->tensors.empty())
        return std::nullopt;
    Export content{.tables = {watch::watchedTable(m_record), watch::growingTable(m_record)},
                   .totalRows = m_record->tensors.size(),
                   .extraTables = 1};
    content.tables.front().rows = m_table->rows().shownRows();
    return content;
}

} // namespace ts::gui
