#include "app/gui/trace/SharesPanel.h"

#include <QStackedLayout>

namespace ts::gui {

SharesPanel::SharesPanel(Session& session)
    : m_clock(
          comboBox("traceClock", {tr("GPU time"), tr("CPU time")}, tr("What the widths of the flame graph stand for"))),
      m_job(session.jobs(), {session.logging(this).failed, [this] {
                                 m_studies.clear();
                                 m_flame->setNote(tr("Not computed"));
                             }}) {
    m_tabs->setObjectName("traceShares");
    m_tabs->setAccessibleName(tr("How the totals are drawn"));
    m_tabs->setDocumentMode(true);
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    m_tabs->setUsesScrollButtons(false);
    m_tabs->addTab(tr("Flame graph"));
    m_tabs->addTab(tr("Bars"));
    auto* plots = new QStackedLayout;
    plots->addWidget(m_flame);
    plots->addWidget(m_bars);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_tabs, nullptr, m_clock}, {8, 0, 8, 0}));
    layout->addLayout(plots, 1);
    connect(m_tabs, &QTabBar::currentChanged, this, [this, plots](int index) {
        plots->setCurrentIndex(index);
        m_clock->setEnabled(index == 0);
    });
    connect(m_clock, &QComboBox::activated, this, &SharesPanel::restack);
    connect(m_flame, &FlameGraph::hovered, &session, &Session::said);
}

Plot* SharesPanel::shownPlot() const {
    return m_tabs->currentIndex() == 0 ? static_cast<Plot*>(m_flame) : m_bars;
}

void SharesPanel::setStale() {
    m_bars->setStale(true);
    m_flame->setStale(true);
}

void SharesPanel::showNote(const QString& note) {
    m_job.stop();
    m_studies.clear();
    m_flame->setStacks({});
    m_flame->setNote(note);
    m_bars->setNote(note);
    emit restacked();
}

void SharesPanel::setListing(const TraceListing& listing, const std::vector<std::pair<QString, Pen>>& sides,
                             const QString& scope) {
    m_bars->setShares(listing.shares, sides);
    const std::vector<traces::StudyPtr>& studies = listing.breakdown.studies;
    if (std::ranges::equal(studies, m_studies, [](const traces::StudyPtr& a, const traces::StudyPtr& b) {
            return a->profile == b->profile && a->scope == b->scope && a->phase == b->phase;
        }))
        return m_flame->setStale(isBusy());
    m_studies = studies;
    m_whose = (sides.size() > 1 ? tr("target against baseline") : sides.front().first) +
              (scope.isEmpty() ? scope : ", " + scope);
    m_clock->setVisible(haveGpuTime(studies) && std::ranges::none_of(studies, [](const traces::StudyPtr& each) {
                            return each->phase != nullptr;
                        }));
    restack();
}

void SharesPanel::restack() {
    if (m_studies.empty())
        return;
    m_flame->setStale(true);
    const traces::Clock clock =
        haveGpuTime(m_studies) && m_clock->currentIndex() == 0 ? traces::Clock::Gpu : traces::Clock::Cpu;
    m_job.start(
        tr("Adding up the call stacks"),
        [studies = m_studies, clock](const Control& control) {
            return std::make_shared<const traces::Stacks>(stacksOf(studies, clock, control));
        },
        [this](const traces::StacksPtr& stacks) {
            m_flame->setStacks(stacks, m_whose);
            emit restacked();
        });
}

} // namespace ts::gui
