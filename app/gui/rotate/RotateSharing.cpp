// What the Rotate page gives to links, workspaces and reports.
#include "app/gui/compare/ViewState.h"
#include "app/gui/rotate/RotatePage.h"
#include "app/gui/shell/StateJson.h"
#include "core/rotate/RotationOutput.h"

namespace ts::gui {

QJsonObject RotatePage::state() {
    const RotationOptions& options = m_controls->options();
    QJsonObject state{{"source", static_cast<int>(m_ranking.source())},
                      {"tensor", subject()},
                      {"options", QJsonObject{{"kind", shown(kindName(options.family))},
                                              {"axis", toJson(options.axis)},
                                              {"block", toJson(options.block)},
                                              {"seed", toJson(std::optional<Index>(options.seed))},
                                              {"quant", shown(options.quant->name)},
                                              {"group", toJson(options.group)}}}};
    addViewState(m_view->view(), state);
    return state;
}

bool RotatePage::restore(const QJsonObject& state) {
    if (m_session.sources().isLoading())
        return false;
    const QJsonValue chosen = state["options"];
    const auto kind = std::ranges::find(rotationKinds, chosen["kind"].toString().toStdString(), &RotationKind::name);
    const auto quant = std::ranges::find(quantFormats, chosen["quant"].toString().toStdString(), &QuantFormat::name);
    const std::optional<Index> block = integerIn(chosen["block"]);
    if (kind != rotationKinds.end() && quant != quantFormats.end())
        m_controls->setOptions({.family = kind->family,
                                .axis = std::min(chosen["axis"].toInt(), -1),
                                .block = block > 0 ? block : std::nullopt,
                                .seed = integerIn(chosen["seed"]),
                                .quant = &*quant,
                                .group = std::max(chosen["group"].toInt(), -1)});
    if (const auto source = static_cast<Channel>(state["source"].toInt());
        source != m_ranking.source() && std::ranges::count(m_ranking.sources(), source) > 0) {
        m_ranking.setSource(source);
        return false;
    }
    const std::vector<RankedTensor>& tensors = *m_ranking.tensors();
    const auto wanted = std::ranges::find_if(tensors, [&](const RankedTensor& each) {
        return shown(each.name) == state["tensor"].toString() || shown(each.name) == state["name"].toString();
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

std::optional<NamedTensor> RotatePage::values(Extent extent) {
    return valuesShown(m_view->view(), m_view->maps(), subject().toStdString(), extent);
}

void RotatePage::addTo(Report& document) {
    Table table = rankingTable(m_ranking.tensors());
    table.rows = rankedRows(*m_ranking.tensors());
    if (!table.rows.empty())
        document.tables.push_back(m_session.notes().annotated(
            table, key(), [this](std::size_t row) { return (*m_ranking.tensors())[row].name; }));
}

} // namespace ts::gui
