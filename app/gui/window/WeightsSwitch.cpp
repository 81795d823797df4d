#include "app/gui/window/WeightsSwitch.h"

namespace ts::gui {

WeightsSwitch::WeightsSwitch(Session& session) : m_session(session) {
    setLayout(row({plainLabel(tr("Quantised weights")), nullptr, m_choice}, {8, 0, 8, 4}));
    connect(m_choice, &QComboBox::activated, this,
            [this] { choose(static_cast<Dequantising>(m_choice->currentData().toInt())); });
    connect(&session, &Session::requestsChanged, this, &WeightsSwitch::refresh);
    connect(&session.sources(), &Sources::listChanged, this, &WeightsSwitch::refresh);
    connect(&session.sources(), &Sources::rolesChanged, this, [this](SourceKind kind) {
        // Unlike the command line, the window shows values even where both sides store a weight alike.
        if (kind == SourceKind::Dump && quantisedDumps().size() == 2 &&
            m_session.requests().compare.dequantising == Dequantising::Auto)
            choose(Dequantising::Always);
    });
    hide();
}

std::vector<DumpPtr> WeightsSwitch::quantisedDumps() const {
    std::vector<DumpPtr> dumps;
    for (const Role role : bothRoles)
        if (const OpenSource* holder = m_session.sources().openHolderOf(role); holder && !holder->dump->weights.empty())
            dumps.push_back(holder->dump);
    return dumps;
}

void WeightsSwitch::choose(Dequantising choice) {
    m_session.edit([choice](Requests& requests) { requests.compare.dequantising = choice; });
}

void WeightsSwitch::refresh() {
    const std::vector<DumpPtr> dumps = quantisedDumps();
    const Dequantising choice = m_session.requests().compare.dequantising;
    setVisible(!dumps.empty() && m_session.sources().kindInUse() == SourceKind::Dump);
    m_choice->clear();
    m_choice->addItem(tr("dequantised"), static_cast<int>(Dequantising::Always));
    m_choice->addItem(tr("stored parts"), static_cast<int>(Dequantising::Never));
    if (dumps.size() == 2)
        m_choice->addItem(tr("parts if alike"), static_cast<int>(Dequantising::Auto));
    m_choice->setCurrentIndex(std::max(m_choice->findData(static_cast<int>(choice)), 0));

    // A comparison has a row for each weight that cannot be dequantised, and a dump alone has none.
    const bool isAlone =
        !m_session.sources().openHolderOf(Role::Baseline) || !m_session.sources().openHolderOf(Role::Target);
    std::vector<Problem> problems;
    for (const DumpPtr& dump : choice == Dequantising::Never ? std::vector<DumpPtr>() : dumps) {
        std::ranges::copy(dump->weightWarnings, std::back_inserter(problems));
        for (const QuantisedWeight& weight : dump->weights)
            if (isAlone && weight.entry.problem)
                problems.push_back(*weight.entry.problem);
    }
    m_session.problems().set(this, std::move(problems));
}

} // namespace ts::gui
