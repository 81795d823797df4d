// What the Accuracy page gives to links, workspaces and reports.
#include "app/gui/accuracy/AccuracyPage.h"
#include "core/accuracy/AccuracyOutput.h"
#include "core/text/Unicode.h"

namespace ts::gui {

QJsonObject AccuracyPage::state() {
    return {{"row", subject()},
            {"options", QJsonObject{{"input", static_cast<int>(m_run.input())},
                                    {"loss_scale", m_lossScale->text()},
                                    {"format", m_run.findings() ? m_format->currentText() : QString()}}}};
}

bool AccuracyPage::restore(const QJsonObject& state) {
    if (m_session.sources().isLoading())
        return false;
    if (const QJsonValue options = state["options"]; options.isObject()) {
        if (const auto input = static_cast<AccuracyRun::Input>(options["input"].toInt());
            input != m_run.input() && std::ranges::count(m_run.inputs(), input) > 0)
            m_run.choose(input);
        m_lossScale->setText(options["loss_scale"].toString("1"));
        if (const int format = m_format->findText(options["format"].toString());
            format >= 0 && m_run.findings() && format != m_format->currentIndex())
            m_run.setFormat(accuracyFormats[format]);
    }
    if (m_run.isBusy() || !m_run.findings())
        return !m_run.isBusy();
    const std::vector<AccuracyRow>& rows = m_run.findings()->accuracy->rows();
    const std::string label = state["row"].toString().toStdString();
    if (const auto wanted =
            std::ranges::find_if(rows, [&](const AccuracyRow& row) { return printable(row.label()) == label; });
        wanted != rows.end())
        select(wanted - rows.begin());
    return true;
}

QString AccuracyPage::subject() const {
    return m_table->currentRow() && m_run.findings()
               ? shown(m_run.findings()->accuracy->rows()[*m_table->currentRow()].label())
               : QString();
}

std::vector<Link> AccuracyPage::links() const {
    return {{tr("Show its heatmap"), {}, m_heatmap->isEnabled() ? QString() : tr("logs hold no elements"), m_heatmap}};
}

void AccuracyPage::addTo(Report& document) {
    if (!m_run.findings())
        return;
    const AccuracyPtr& accuracy = m_run.findings()->accuracy;
    document.findings.emplace_back("Accuracy", m_verdict->text().toStdString());
    document.facts.emplace_back("Loss scale", m_lossScale->text().toStdString());
    document.tables.push_back(m_session.notes().annotated(
        accuracyTable(accuracy), key(), [&](std::size_t row) { return accuracy->rows()[row].label(); }));
}

} // namespace ts::gui
