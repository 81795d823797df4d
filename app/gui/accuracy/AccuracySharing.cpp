// What the Accuracy page gives to links, notes and workspaces.
#include "app/gui/accuracy/AccuracyPage.h"
#include "core/text/Unicode.h"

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

std::vector<Link> AccuracyPage::links() const {
    return linksFromAccuracy(m_session.sources(), m_live.findings() ? m_live.findings()->accuracy.get() : nullptr,
                             m_table->currentRow());
}

} // namespace ts::gui
