#include "app/gui/compare/VerdictPanel.h"

#include "app/gui/compare/KnownGood.h"
#include "app/gui/compare/RemarksLine.h"
#include "app/gui/tensorplots/PairPlots.h"
#include "core/anatomy/Headline.h"

namespace ts::gui {

VerdictPanel::VerdictPanel(LiveComparison& live, PairList& list) : m_live(live), m_list(list) {
    usePaper(this);
    m_strip->setObjectName("errorStrip");
    m_verdict->setBold(true);
    m_verdict->setWraps();
    m_verdict->setMinimumHeight(m_toOrigin->sizeHint().height());
    auto* line = new QWidget;
    line->setAutoFillBackground(true);
    line->setBackgroundRole(QPalette::AlternateBase);
    QHBoxLayout* words = row({m_verdict, m_toOrigin}, {8, 2, 8, 1});
    words->setStretch(0, 1);
    line->setLayout(words);
    auto* choosers = new QVBoxLayout;
    choosers->addStretch(1);
    choosers->addWidget(m_figure);
    choosers->addWidget(new KnownGood(live.session()));
    choosers->addStretch(1);
    QHBoxLayout* bars = row({m_strip}, {0, 0, 8, 0});
    bars->setStretch(0, 1);
    bars->addLayout(choosers);
    QVBoxLayout* layout = tightColumn(this);
    layout->addWidget(line);
    layout->addWidget(new RemarksLine(live));
    layout->addLayout(bars);

    connect(m_toOrigin, &QToolButton::clicked, this, &VerdictPanel::originWanted);
    connect(m_figure, &QComboBox::activated, this, &VerdictPanel::showStrip);
    connect(m_strip, &ErrorStrip::rowClicked, &list, &PairList::select);
    connect(m_strip, &ErrorStrip::toleranceClicked, this, &VerdictPanel::askForTolerance);
    connect(&list, &PairList::selectionChanged, this, [this] { m_strip->setSelected(m_list.selected()); });
    connect(&list, &PairList::keptChanged, this, &VerdictPanel::showStrip);
    connect(&live, &LiveComparison::replaced, this, &VerdictPanel::offerFigures);
    connect(&live, &LiveComparison::rowsChanged, this, &VerdictPanel::findVerdict);
    offerFigures();
}

void VerdictPanel::offerFigures() {
    const QVariant chosen = m_figure->currentData();
    m_figure->clear();
    const std::set<std::string_view> others{"rms", "abs_mean", "std", "rel_error", "max_ulp", "mismatched"};
    const Table table = m_live.table();
    for (const Column& column : table.columns)
        if (column.look == Look::Error || others.contains(column.key))
            m_figure->addItem(shown(column.title), QString::fromStdString(column.key));
    m_figure->setCurrentIndex(std::max(m_figure->findData(chosen), 0));
    if (m_strip->bars().size() != m_live.rows().size()) // a click on an old bar would select no row
        m_strip->setBars({}, {});
    findVerdict();
}

void VerdictPanel::findVerdict() {
    m_live.digest(
        m_verdictJob,
        [waits = m_live.isMeasuring(), anatomy = m_live.anatomy()](const Roster& roster) {
            return waits ? Cell() : headlineOf(roster, *anatomy);
        },
        std::bind_front(&VerdictPanel::showVerdict, this));
    showStrip();
}

void VerdictPanel::showVerdict(const Cell& headline) {
    if (!headline.isEmpty())
        m_verdict->setText(shown(exactText(headline)) +
                               (m_live.isAlone() ? tr(" Drop a second dump to compare.") : QString()),
                           penOf(headline.tone));
    else
        m_verdict->setText(!m_live.isMeasuring() ? tr("Nothing was diagnosed.")
                           : m_live.isAlone()    ? tr("Reading the tensors…")
                                                 : tr("Looking for the origin…"),
                           &Ink::faint);
    m_toOrigin->setVisible(m_live.origin().has_value());
}

void VerdictPanel::showStrip() {
    if (m_live.isFresh())
        return m_stripJob.stop();
    const Table table = m_live.table();
    const auto column =
        std::ranges::find(table.columns, m_figure->currentData().toString().toStdString(), &Column::key);
    if (column == table.columns.end()) // the rows are being replaced
        return;
    m_live.digest(
        m_stripJob, [column = *column](const Roster& roster) { return stripBars(roster, column); },
        [this, column = *column](std::vector<StripBar> bars) {
            for (std::size_t row = 0; row < std::min(bars.size(), m_list.kept().size()); ++row)
                bars[row].faded = !m_list.kept()[row];
            m_strip->setNote(bars.empty() ? tr("No tensors are open") : QString());
            showBars(*m_strip, std::move(bars), m_live.roster(), column);
        });
}

void VerdictPanel::askForTolerance() {
    askForText(this, tr("Tolerance"), tr("A pair fails if its rel diff, Σd² / Σ(x² + y²), is above:"),
               exactNumber(m_live.comparison().options.criteria.threshold.value_or(Criteria::defaultThreshold)),
               [this](const QString& text) -> QString {
                   const std::optional<std::vector<double>> numbers = numbersIn(text);
                   if (!numbers || numbers->size() != 1 || numbers->front() < 0)
                       return tr("Give one number from 0 up, such as 1e-3");
                   m_live.session().edit([&](Requests& requests) { requests.compare.threshold = numbers->front(); });
                   return {};
               });
}

} // namespace ts::gui
