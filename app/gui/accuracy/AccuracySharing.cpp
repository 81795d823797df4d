// What the Accuracy page gives to links, notes and workspaces.
#include "app/gui/accuracy/AccuracyPage.h"
#include "core/text/Unicode.h"

#include <unordered_map>

namespace ts::gui {

Json AccuracyPage::state() {
    return Json::object({{"row", subject().toStdString()}});
}

bool AccuracyPage::restore(const Json& state) {
    if (m_session.sources().isLoading())
        return false;
    if (m_live.isBusy() || !m_live.findings())
        return !m_live.isBusy();
    const std::vector<AccuracyRow>& rows = m_live.findings()->accuracy->rows();
    const std::string& label = state["row"].spelling();
    if (const auto wanted =
            std::ranges::find_if(rows, [&](const AccuracyRow& row) { return printable(row.label()) == label; });
        wanted != rows.end())
        select(wanted - rows.begin());
    return true;
}

QString AccuracyPage::subject() const {
    return m_table->currentRow() && m_live.findings()
               ? shown(m_live.findings()->accuracy->rows()[*m_table->currentRow()].label())
               : QString();
}

std::vector<Link> AccuracyPage::find(const NameFilter& matches, std::size_t most) {
    if (!m_live.findings())
        return {};
    std::unordered_map<Name, bool> known; // a million rows share a few thousand names
    const auto passes = [&](Name name) {
        const auto [entry, isNew] = known.try_emplace(name);
        if (isNew)
            entry->second = name && matches(*name);
        return entry->second;
    };
    std::vector<Link> found;
    for (const AccuracyRow& row : m_live.findings()->accuracy->rows()) {
        if (found.size() == most)
            break;
        if (passes(row.tensor) || passes(row.either().op))
            found.push_back({printable(row.label()), {"accuracy", Json::object({{"row", printable(row.label())}})}});
    }
    return found;
}

QString AccuracyPage::caption() const {
    if (!m_live.findings())
        return title();
    const Accuracy& accuracy = *m_live.findings()->accuracy;
    const QString text = tr("Magnitudes against the range of %1").arg(shown(nameOf(accuracy.settings().format)));
    return subject().isEmpty() ? text : tr("%1, at %2").arg(text, subject());
}

std::vector<Link> AccuracyPage::links() const {
    return linksFromAccuracy(m_session.sources(), m_live.findings() ? m_live.findings()->accuracy.get() : nullptr,
                             m_table->currentRow());
}

} // namespace ts::gui
