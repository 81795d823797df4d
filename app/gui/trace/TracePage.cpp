#include "app/gui/trace/TracePage.h"

#include "app/gui/traceplots/Description.h"

#include <QSettings>

namespace ts::gui {
namespace {

using namespace traces;

using Choices = std::vector<std::pair<QString, QVariant>>;

/// With nothing to choose from, the box is hidden.
void refill(QComboBox& box, const Choices& items) {
    box.clear();
    for (const auto& [text, data] : items)
        box.addItem(text, data);
    box.setVisible(items.size() > 1);
}

void appendNumbered(Choices& choices, const QString& pattern, const std::set<qint64>& numbers) {
    for (const qint64 number : numbers)
        choices.emplace_back(pattern.arg(number), number);
}

} // namespace

TracePage::TracePage(Session& session)
    : m_session(session), m_side(comboBox("traceSide", {}, tr("The trace that this table lists"))),
      m_rank(comboBox("traceRank", {}, tr("The rank"))),
      m_step(comboBox("traceStep", {}, tr("Count one step and the GPU work that it launches"))),
      m_phase(comboBox("tracePhase", {}, tr("The phase of vLLM's profile"))),
      m_chartJob(session.jobs(), {session.logging(this).failed,
                                  [this] {
                                      for (Timeline* timeline : m_timelines->both())
                                          timeline->setNote(tr("Laying it out was cancelled"));
                                  }}),
      m_countJob(session.jobs(), {session.logging(this).failed,
                                  [this] {
                                      m_totals->setListing({}, tr("Not computed"));
                                      m_shares->showNote(tr("Not computed"));
                                  }}),
      m_lightJob(session.jobs(), session.logging(this)) {
    layOut();
    makeCommands();
    connect(&m_profiles, &OpenProfiles::changed, this, &TracePage::followProfiles);
    connect(&m_profiles, &OpenProfiles::requestChanged, this, &TracePage::followRequest);
    connect(m_side, &QComboBox::activated, this, &TracePage::recount);
    connect(m_rank, &QComboBox::activated, this, [this] {
        m_session.edit([this](Requests& requests) { requests.trace.rank = m_rank->currentData().toLongLong(); });
    });
    connect(m_step, &QComboBox::activated, this, [this] {
        takeChoices();
        followStep();
        recount();
    });
    connect(m_phase, &QComboBox::activated, this, &TracePage::takeChoices);
    connect(m_totals, &TotalsPanel::kindChosen, this, &TracePage::recount);
    connect(m_totals, &TotalsPanel::scopeRemoved, this, &TracePage::removeScope);
    connect(&m_totals->table(), &TableView::rowChosen, this, &TracePage::lightRow);
    connect(m_search, &QLineEdit::textChanged, this, &TracePage::search);
    connect(m_search, &QLineEdit::returnPressed, this, [this] { goToMatch(1); });
    connect(m_timelines, &Timelines::selectionChanged, this, &TracePage::followSelection);
    connect(m_timelines, &Timelines::activated, this,
            [this] { links().front().whyNot.empty() ? emit linkWanted() : m_timelines -> frameSelection(); });
    connect(m_timelines, &Timelines::hovered, &session, &Session::said);
    connect(&m_shares->flame(), &FlameGraph::chosen, this, &TracePage::lightFrame);
    connect(m_shares, &SharesPanel::restacked, this, &TracePage::followStacks);
    connect(m_timelines, &Timelines::rangeChosen, this, [this](std::size_t side) {
        m_side->setCurrentIndex(static_cast<int>(side));
        m_step->setCurrentIndex(0);
        takeChoices();
        recount();
    });
    followProfiles();
}

void TracePage::layOut() {
    usePaper(this);
    m_headline->setBold(true);
    for (QComboBox* box : {m_side, m_rank, m_step, m_phase})
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_search->setToolTip(tr("Text or a wildcard. Enter goes to the next match."));
    m_search->setFixedWidth(fontMetrics().height() * 10);
    m_details->setObjectName("traceDetails");
    m_details->setAccessibleName(tr("The selected event or frame"));
    m_details->setReadOnly(true);
    m_details->setTabChangesFocus(true);
    m_details->setFrameShape(QFrame::NoFrame);
    m_details->document()->setDocumentMargin(8);

    m_left->addWidget(m_totals);
    m_left->addWidget(m_details);
    m_rows->addWidget(m_timelines);
    m_rows->addWidget(m_shares);
    TracePage::resetLayout();
    m_rows->restoreState(QSettings().value("trace/plots").toByteArray());
    m_left->restoreState(QSettings().value("trace/left").toByteArray());
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_headline, nullptr, m_side, m_rank, m_step, m_phase, m_matches, m_search}, {10, 6, 8, 3}));
    layout->addWidget(m_rows, 1);
}

void TracePage::makeCommands() {
    const auto inTimeline = [this](const QString& text, Qt::Key key, auto slot) {
        QAction* action = makeAction(text, key, slot);
        action->setShortcutContext(Qt::WidgetShortcut);
        for (Timeline* timeline : m_timelines->both())
            timeline->addAction(action);
        return action;
    };
    ownCommands().edit = {
        makeAction(tr("Find e&vents"), Qt::CTRL | Qt::SHIFT | Qt::Key_F,
                   [this] {
                       m_search->setFocus();
                       m_search->selectAll();
                   }),
        makeAction(tr("Clear the highlight, range or &event"), Qt::Key_Escape, [this] { clearSelection(); })};
    ownCommands().view = {
        inTimeline(tr("Zoom in at the pointer"), Qt::Key_W, [this] { m_timelines->inHand().zoomAtPointer(0.7); }),
        inTimeline(tr("Zoom out at the pointer"), Qt::Key_S, [this] { m_timelines->inHand().zoomAtPointer(1 / 0.7); }),
        inTimeline(tr("Pan left"), Qt::Key_A, [this] { m_timelines->inHand().panBy(-0.15); }),
        inTimeline(tr("Pan right"), Qt::Key_D, [this] { m_timelines->inHand().panBy(0.15); }),
        inTimeline(tr("Frame the &selection"), Qt::Key_F, [this] { m_timelines->frameSelection(); })};
    ownCommands().go = {
        makeAction(tr("&Next highlighted event"), Qt::Key_F8, [this] { goToMatch(1); }),
        makeAction(tr("&Previous highlighted event"), Qt::SHIFT | Qt::Key_F8, [this] { goToMatch(-1); })};
}

QString TracePage::lack() const {
    return m_profiles.sides().empty()
               ? tr("This page shows the time by layer, operator and kernel; with two traces, what got slower.\n"
                    "It needs a profiler trace, or a folder of ranks: the JSON of PyTorch, JAX, vLLM or rocprofv3,\nan "
                    ".xplane.pb, or the SQLite export of Nsight Systems.")
               : QString();
}

Plot* TracePage::mainPlot() {
    return m_timelines->isHidden() ? m_shares->shownPlot() : &m_timelines->leader();
}

void TracePage::followProfiles() {
    const std::vector<TraceSide>& sides = m_profiles.sides();
    m_chartJob.stop();
    m_countJob.stop();
    light({});
    m_totals->setListing({});
    m_timelines->setSides(sides);
    m_shares->showNote(tr("Adding up the times…"));
    const int chosen = m_side->currentIndex();
    m_side->clear();
    for (const TraceSide& each : sides)
        m_side->addItem(each.role == Role::Baseline ? tr("Baseline") : tr("Target"));
    m_side->setCurrentIndex(chosen == 1 && sides.size() > 1 ? 1 : 0);
    emit inputChanged();
    if (sides.empty())
        return;
    fillChoosers();
    m_chartJob.start(
        tr("Laying out the timeline"),
        [sides](const Control& control) {
            std::vector<ChartPtr> charts(sides.size());
            for (std::size_t at = 0; at < sides.size(); ++at)
                if (const TracePtr& trace = sides[at].profile->trace)
                    charts[at] = std::make_shared<const Chart>(trace, control);
            return charts;
        },
        [this](const std::vector<ChartPtr>& charts) {
            m_timelines->setCharts(charts);
            followStep();
            search();
        });
    recount();
}

void TracePage::fillChoosers() {
    std::set<qint64> rankNumbers;
    std::set<qint64> stepNumbers;
    Choices phases;
    for (const TraceSide& each : m_profiles.sides()) {
        for (const Rank& rank : each.profile->ranks)
            if (each.profile->ranks.size() > 1)
                rankNumbers.insert(rank.rank);
        for (const StepTimes& times : each.profile->overview.steps)
            stepNumbers.insert(times.step.number);
        for (const Phase& phase : each.profile->phases)
            if (const QVariant name(QString::fromStdString(phase.name.value_or("")));
                std::ranges::count(phases, name, &Choices::value_type::second) == 0)
                phases.emplace_back(shown(phase.name.value_or("")).left(40), name);
    }
    Choices ranks;
    Choices steps{{tr("All steps"), {}}};
    appendNumbered(ranks, tr("Rank %1"), rankNumbers);
    appendNumbered(steps, tr("Step %1"), stepNumbers);
    refill(*m_rank, ranks);
    m_rank->setCurrentIndex(std::max(m_rank->findData(qint64{m_profiles.request().rank.value_or(-1)}), 0));
    refill(*m_step, steps);
    refill(*m_phase, phases);
    showChoices();
    m_totals->offerFor(m_profiles.sides());
}

bool TracePage::showChoices() {
    const TraceRequest& request = m_profiles.request();
    const int before = m_step->currentIndex();
    m_step->setCurrentIndex(request.step ? std::max(m_step->findData(qint64{*request.step}), 0) : 0);
    m_phase->setCurrentIndex(std::max(m_phase->findData(QString::fromStdString(request.phase.value_or(""))), 0));
    return m_step->currentIndex() != before;
}

void TracePage::takeChoices() {
    m_session.edit([this](Requests& requests) {
        TraceRequest& request = requests.trace;
        request.step = m_step->currentIndex() > 0 ? std::optional(m_step->currentData().toLongLong()) : std::nullopt;
        request.phase =
            m_phase->currentIndex() > 0 ? std::optional(m_phase->currentData().toString().toStdString()) : std::nullopt;
    });
}

void TracePage::followRequest() {
    if (const std::optional<TableKind>& table = m_profiles.request().table;
        std::exchange(m_askedTable, table) != table && table)
        m_totals->choose(static_cast<ListKind>(*table));
    if (m_profiles.sides().empty())
        return;
    if (showChoices())
        followStep();
    recount();
}

void TracePage::followStep() {
    std::array<std::optional<Interval>, 2> times;
    for (std::size_t at = 0; const TraceSide& each : m_profiles.sides()) {
        const ChartPtr& chart = m_timelines->at(at).chart();
        if (const std::optional<Scope> scope = each.scopeAt(m_profiles.request().step);
            chart && scope && !scope->isWhole())
            times[at] = {chart->timeOf(scope->from), chart->timeOf(scope->to)};
        ++at;
    }
    m_timelines->showStep(times);
}

void TracePage::removeScope() {
    m_step->setCurrentIndex(0);
    takeChoices();
    for (Timeline* timeline : m_timelines->both())
        timeline->setRange({});
    recount();
}

std::optional<Interval> TracePage::range() const {
    return m_step->currentIndex() > 0 ? std::nullopt : m_timelines->at(std::max(m_side->currentIndex(), 0)).range();
}

QString TracePage::scopeText() const {
    const std::optional<Interval> times = range();
    return times                        ? tr("%1 from %2").arg(timeText(times->length()), timeText(times->low))
           : m_step->currentIndex() > 0 ? m_step->currentText()
           : m_phase->count() > 1       ? m_phase->currentText()
                                        : QString();
}

void TracePage::recount() {
    if (m_profiles.sides().empty())
        return;
    TraceListing::Request request{.kind = m_totals->kind(), .limits = m_profiles.request().limits()};
    if (m_phase->count() > 1)
        request.phase = m_phase->currentData().toString().toStdString();
    const std::optional<std::int64_t> step = m_step->currentIndex() > 0 ? m_profiles.request().step : std::nullopt;
    const std::optional<Interval> times = range();
    std::vector<std::pair<QString, Pen>> names;
    for (const TraceSide& each : m_profiles.sides()) {
        std::optional<Scope> scope = each.scopeAt(step);
        if (times) { // it means nothing in the other trace
            const Chart& chart = *m_timelines->at(m_side->currentIndex()).chart();
            scope = &each == &side() ? std::optional(Scope{chart.nanosOf(times->low), chart.nanosOf(times->high), true})
                                     : std::nullopt;
        }
        if (!scope)
            continue;
        request.shown = &each == &side() ? request.parts.size() : request.shown;
        request.parts.emplace_back(each.profile, *scope);
        names.emplace_back(shown(each.name), rolePen(each.role));
    }
    if (names.empty()) // the rank that has the step is still being read
        return;
    m_side->setVisible(names.size() > 1 && request.kind > ListKind::Modules);
    QString counted = scopeText().isEmpty() ? tr("The whole trace") : scopeText();
    if (m_profiles.sides().size() > 1)
        counted += names.size() > 1 && request.kind <= ListKind::Modules ? tr("; Δ = target − baseline")
                   : names[request.shown].second == &Ink::baseline       ? tr(", of the baseline alone")
                                                                         : tr(", of the target alone");
    m_shares->setStale();
    m_countJob.start(
        tr("Totalling the trace"),
        [request, earlier = m_totals->listing()](const Control& control) {
            return std::make_shared<const TraceListing>(request, earlier.get(), control);
        },
        [this, counted, names, removable = times.has_value() || step.has_value()](const TraceListingPtr& listing) {
            m_totals->setListing(listing, counted, removable);
            m_headline->setText(shown(listing->breakdown.headline()));
            m_shares->setListing(*listing, names, scopeText());
            if (m_search->text().isEmpty() && m_lighting.takesName) // the row is gone
                light({});
        });
}

bool TracePage::copyFrom(QWidget* focused) {
    if (focused == m_details)
        m_details->copy();
    return focused == m_details;
}

std::optional<Export> TracePage::exportTables() const {
    return m_totals->listing() ? std::optional(m_totals->exported()) : std::nullopt;
}

void TracePage::saveLayout() const {
    if (m_timelines->isVisible()) {
        QSettings().setValue("trace/plots", m_rows->saveState());
        QSettings().setValue("trace/left", m_left->saveState());
    }
    m_totals->table().saveLayout();
}

void TracePage::resetLayout() {
    m_rows->setSizes({5800, 4200});
    m_left->setSizes({7200, 2800});
    m_totals->table().resetLayout();
}

} // namespace ts::gui
