#include "app/gui/trace/TracePage.h"

#include "app/gui/traceplots/Description.h"
#include "core/base/Text.h"

#include <QSettings>

namespace ts::gui {
namespace {

using namespace traces;

/// Keeps the choice if it is still there. With nothing to choose from, the box is hidden.
void refill(QComboBox& box, const std::vector<std::pair<QString, QVariant>>& items) {
    const QVariant chosen = box.currentData();
    box.clear();
    for (const auto& [text, data] : items)
        box.addItem(text, data);
    box.setCurrentIndex(items.empty() ? -1 : std::max(box.findData(chosen), 0));
    box.setVisible(items.size() > 1);
}

} // namespace

TracePage::TracePage(Session& session)
    : m_session(session), m_side(comboBox("traceSide", {}, tr("The trace that the timeline shows"))),
      m_rank(comboBox("traceRank", {}, tr("The rank"))),
      m_step(comboBox("traceStep", {}, tr("Count one step and the GPU work that it launches"))),
      m_phase(comboBox("tracePhase", {}, tr("The phase of vLLM's profile"))),
      m_chartJob(session.jobs(),
                 {session.logging(this).failed, [this] { m_timeline->setNote(tr("Laying it out was cancelled")); }}),
      m_countJob(session.jobs(),
                 {session.logging(this).failed, [this] { m_totals->setListing({}, tr("Not computed")); }}),
      m_highlightJob(session.jobs(), session.logging(this)) {
    layOut();
    makeCommands();
    connect(&m_profiles, &OpenProfiles::changed, this, &TracePage::followProfiles);
    connect(&m_profiles, &OpenProfiles::requestChanged, this, &TracePage::followRequest);
    connect(m_side, &QComboBox::activated, this, &TracePage::followSide);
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
    connect(&m_totals->table(), &TableView::rowChosen, this, &TracePage::highlightRow);
    connect(m_search, &QLineEdit::textChanged, this, &TracePage::search);
    connect(m_search, &QLineEdit::returnPressed, this, [this] { goToMatch(1); });
    connect(m_timeline, &Timeline::selectionChanged, this, &TracePage::showDetails);
    connect(m_timeline, &Timeline::selectionChanged, this, &Page::subjectChanged);
    connect(m_timeline, &Timeline::activated, this,
            [this] { links().front().whyNot.empty() ? emit linkWanted() : m_timeline -> frameSelection(); });
    connect(m_timeline, &Timeline::hovered, &session, &Session::said);
    connect(m_timeline, &Timeline::rangeChosen, this, [this] {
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
    m_details->setAccessibleName(tr("The selected event"));
    m_details->setReadOnly(true);
    m_details->setTabChangesFocus(true);
    m_details->setFrameShape(QFrame::NoFrame);
    m_details->document()->setDocumentMargin(8);

    auto* top = new QWidget;
    QVBoxLayout* tracks = tightColumn(top);
    tracks->addWidget(m_overview);
    tracks->addWidget(m_timeline, 1);
    m_bottom->addWidget(m_details);
    m_bottom->addWidget(m_bars);
    m_rows->addWidget(top);
    m_rows->addWidget(m_bottom);
    TracePage::resetLayout();
    m_rows->restoreState(QSettings().value("trace/rows").toByteArray());
    m_bottom->restoreState(QSettings().value("trace/bottom").toByteArray());
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_headline, nullptr, m_side, m_rank, m_step, m_phase, m_matches, m_search}, {10, 6, 8, 3}));
    layout->addWidget(m_rows, 1);
}

void TracePage::makeCommands() {
    const auto inTimeline = [this](const QString& text, Qt::Key key, auto slot) {
        QAction* action = makeAction(text, key, slot);
        action->setShortcutContext(Qt::WidgetShortcut);
        m_timeline->addAction(action);
        return action;
    };
    ownCommands().edit = {makeAction(tr("Find e&vents"), Qt::CTRL | Qt::SHIFT | Qt::Key_F,
                                     [this] {
                                         m_search->setFocus();
                                         m_search->selectAll();
                                     }),
                          makeAction(tr("Clear the highlight, range or &event"), Qt::Key_Escape, [this] {
                              if (!m_timeline->highlight())
                                  return m_timeline->range() ? removeScope() : m_timeline->select(none);
                              m_search->clear();
                              m_totals->table().setCurrentRow({});
                              highlight({});
                          })};
    ownCommands().view = {
        inTimeline(tr("Zoom in at the pointer"), Qt::Key_W, [this] { m_timeline->zoomAtPointer(0.7); }),
        inTimeline(tr("Zoom out at the pointer"), Qt::Key_S, [this] { m_timeline->zoomAtPointer(1 / 0.7); }),
        inTimeline(tr("Pan left"), Qt::Key_A, [this] { m_timeline->panBy(-0.15); }),
        inTimeline(tr("Pan right"), Qt::Key_D, [this] { m_timeline->panBy(0.15); }),
        inTimeline(tr("Frame the &selection"), Qt::Key_F, [this] { m_timeline->frameSelection(); })};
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

void TracePage::followProfiles() {
    const std::vector<TraceSide>& sides = m_profiles.sides();
    std::vector<std::pair<QString, QVariant>> items(sides.size());
    for (std::size_t at = 0; at < sides.size(); ++at)
        items[at] = {sides[at].role == Role::Baseline ? tr("Baseline") : tr("Target"), static_cast<int>(at)};
    refill(*m_side, items);
    m_totals->setListing({});
    emit inputChanged();
    followSide();
}

void TracePage::fillChoosers() {
    const Profile& profile = *side().profile;
    std::vector<std::pair<QString, QVariant>> ranks;
    std::vector<std::pair<QString, QVariant>> steps{{tr("All steps"), {}}};
    std::vector<std::pair<QString, QVariant>> phases;
    std::ranges::transform(profile.ranks, std::back_inserter(ranks), [](const Rank& rank) {
        return std::pair(tr("Rank %1").arg(rank.rank), QVariant(qint64{rank.rank}));
    });
    std::ranges::transform(profile.overview.steps, std::back_inserter(steps), [](const StepTimes& times) {
        return std::pair(tr("Step %1").arg(times.step.number), QVariant(qint64{times.step.number}));
    });
    std::ranges::transform(profile.phases, std::back_inserter(phases), [](const Phase& phase) {
        return std::pair(shown(phase.name.value_or("")).left(40),
                         QVariant(QString::fromStdString(phase.name.value_or(""))));
    });
    refill(*m_rank, ranks);
    m_rank->setCurrentIndex(static_cast<int>(profile.chosen));
    refill(*m_step, steps);
    refill(*m_phase, phases);
    showChoices();
    m_totals->offerFor(profile, m_profiles.sides().size() > 1);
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

void TracePage::followSide() {
    m_chartJob.stop();
    m_countJob.stop();
    highlight({});
    m_timeline->setChart({});
    if (m_profiles.sides().empty())
        return;
    fillChoosers();
    const Profile& profile = *side().profile;
    m_search->setVisible(profile.trace != nullptr);
    m_rows->widget(0)->setVisible(profile.trace != nullptr);
    m_details->setVisible(profile.trace != nullptr);
    m_timeline->setTitle(shown(side().name) + (profile.ranks.size() > 1
                                                   ? tr(", rank %1").arg(profile.ranks[profile.chosen].rank)
                                                   : QString()),
                         rolePen(side().role));
    m_timeline->setNote(tr("Laying out the timeline…"));
    if (profile.trace)
        m_chartJob.start(
            tr("Laying out the timeline"),
            [trace = profile.trace](const Control& control) { return std::make_shared<const Chart>(trace, control); },
            [this](const ChartPtr& chart) {
                m_timeline->setNote(chart->sections.empty() ? tr("The trace has no events to draw") : QString());
                m_timeline->setChart(chart);
                followStep();
                search();
            });
    recount();
}

void TracePage::followStep() {
    const ChartPtr& chart = m_timeline->chart();
    const std::optional<Scope> scope = side().scopeAt(m_profiles.request().step);
    if (!chart || !scope || scope->isWhole()) {
        m_timeline->setRange({});
        return m_timeline->fit();
    }
    m_timeline->setRange(Interval{chart->timeOf(scope->from), chart->timeOf(scope->to)});
    m_timeline->frame(*m_timeline->range());
}

void TracePage::removeScope() {
    m_step->setCurrentIndex(0);
    takeChoices();
    m_timeline->setRange({});
    recount();
}

void TracePage::recount() {
    if (m_profiles.sides().empty())
        return;
    TraceListing::Request request{.kind = m_totals->kind(), .limits = m_profiles.request().limits()};
    if (m_phase->count() > 1)
        request.phase = m_phase->currentData().toString().toStdString();
    const std::optional<std::int64_t> step = m_step->currentIndex() > 0 ? m_profiles.request().step : std::nullopt;
    const Interval* range = step.has_value() || !m_timeline->range() ? nullptr : &*m_timeline->range();
    std::vector<std::pair<QString, Pen>> names;
    for (const TraceSide& each : m_profiles.sides()) {
        std::optional<Scope> scope = each.scopeAt(step);
        if (range) // it means nothing in the other trace
            scope = &each == &side() ? std::optional(Scope{m_timeline->chart()->nanosOf(range->low),
                                                           m_timeline->chart()->nanosOf(range->high), true})
                                     : std::nullopt;
        if (!scope)
            continue;
        request.shown = &each == &side() ? request.parts.size() : request.shown;
        request.parts.emplace_back(each.profile, *scope);
        names.emplace_back(shown(each.name), rolePen(each.role));
    }
    QString scope = range              ? tr("%1 from %2").arg(timeText(range->length()), timeText(range->low))
                    : step.has_value() ? m_step->currentText()
                    : request.phase    ? m_phase->currentText()
                                       : tr("The whole trace");
    if (m_profiles.sides().size() > 1)
        scope += names.size() > 1 && request.kind <= ListKind::Modules
                     ? tr("; Δ is target (T) less baseline (B)")
                     : tr(", of the %1 alone").arg(m_side->currentText().toLower());
    m_bars->setStale(true);
    m_countJob.start(
        tr("Totalling the trace"),
        [request, earlier = m_totals->listing()](const Control& control) {
            return std::make_shared<const TraceListing>(request, earlier.get(), control);
        },
        [this, scope, names, removable = range || step.has_value()](const TraceListingPtr& listing) {
            m_totals->setListing(listing, scope, removable);
            m_headline->setText(shown(listing->breakdown.headline()));
            m_bars->setShares(listing->shares, names);
            if (m_search->text().isEmpty())
                highlight({});
        });
}

void TracePage::highlightRow(std::size_t row) {
    if (m_countJob.isRunning() || !m_timeline->chart()) // the row may be another trace's
        return;
    m_search->clear();
    const TraceListingPtr& listing = m_totals->listing();
    if (const SliceId slice = listing->sliceOf(row); slice != none)
        m_timeline->reveal(slice);
    highlight([listing, row](const Control& control) { return listing->membersOf(row, control); });
}

void TracePage::search() {
    if (m_search->text().isEmpty() || !m_timeline->chart())
        return highlight({});
    m_totals->table().setCurrentRow({});
    highlight([trace = m_timeline->chart()->trace, matches = NameFilter(m_search->text())](const Control&) {
        std::vector<bool> names(trace->names.size());
        std::transform(trace->names.begin(), trace->names.end(), names.begin(), matches);
        return [trace, names](SliceId id) { return names[trace->slices[id].name]; };
    });
}

void TracePage::highlight(std::function<std::function<bool(SliceId)>(const Control&)> membersOf) {
    const auto deliver = [this](const HighlightPtr& found) {
        m_timeline->setHighlight(found);
        m_matches->setText(found ? shown(counted(static_cast<Index>(found->count()), "event")) : QString(),
                           &Ink::accent);
    };
    m_highlightJob.stop();
    if (!membersOf)
        return deliver(nullptr);
    m_highlightJob.start(
        tr("Finding the events"),
        [chart = m_timeline->chart(), membersOf = std::move(membersOf)](const Control& control) {
            const std::function<bool(SliceId)> isMember = membersOf(control);
            return isMember ? std::make_shared<const Highlight>(chart, isMember, control) : nullptr;
        },
        deliver);
}

void TracePage::goToMatch(int direction) {
    const HighlightPtr& found = m_timeline->highlight();
    if (!found || found->count() == 0)
        return emit m_session.said(found ? tr("No event matches") : tr("Choose a row or find events first"));
    m_timeline->reveal(found->next(m_timeline->selected(), direction));
}

void TracePage::showDetails() {
    m_details->setPlainText(m_timeline->selected() != none
                                ? describeSlice(*m_timeline->chart()->trace, m_timeline->selected())
                                : tr("Click an event for its shapes, operators, module and launch.\n\n"
                                     "Ctrl+wheel or W and S zoom; a drag or A and D pan.\n"
                                     "Shift+drag totals a range of time.\n"
                                     "A row of the table lights up its events, and F8 visits them."));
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
    if (m_details->isVisible()) {
        QSettings().setValue("trace/rows", m_rows->saveState());
        QSettings().setValue("trace/bottom", m_bottom->saveState());
    }
    m_totals->table().saveLayout();
}

void TracePage::resetLayout() {
    m_rows->setSizes({7100, 2900});
    m_bottom->setSizes({4700, 5300});
    m_totals->table().resetLayout();
}

} // namespace ts::gui
