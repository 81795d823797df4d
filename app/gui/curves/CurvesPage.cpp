#include "app/gui/curves/CurvesPage.h"

#include "core/base/Text.h"

#include <QApplication>
#include <QScrollArea>
#include <QSettings>

namespace ts::gui {
namespace {

/// The runs with only the series that are drawn.
std::vector<logs::Run> drawnOf(std::vector<logs::Run> runs, const std::vector<CurvePlot*>& plots) {
    std::set<std::pair<std::size_t, std::string>> drawn;
    for (const CurvePlot* plot : plots)
        for (const Drawing::Trace& trace : plot->pane().traces)
            drawn.emplace(trace.curve.run, trace.curve.series->name);
    for (std::size_t run = 0; run < runs.size(); ++run)
        std::erase_if(runs[run].series,
                      [&](const logs::SeriesPtr& series) { return !drawn.contains({run, series->name}); });
    return runs;
}

/// The events for the narrow panel, where a run's name counts for more than its series'.
Table narrowed(Table table, const std::vector<logs::Occurrence>& occurrences) {
    const auto columnOf = [&table](const char* key) { return std::ranges::find(table.columns, key, &Column::key); };
    if (Column& kind = *columnOf("kind"); kind.typicalText.empty())
        kind.typicalText = "nonfinite";
    if (Column& place = *columnOf("x");
        std::ranges::all_of(occurrences, [](const logs::Occurrence& each) { return each.x == std::floor(each.x); })) {
        place.look = Look::Count;
        place.typicalText = "9,999";
    }
    std::iter_swap(columnOf("series"), columnOf("run"));
    return table;
}

} // namespace

CurvesPage::CurvesPage(Session& session)
    : m_session(session), m_preset(comboBox("preset", {}, tr("The ticked series, or one of OpenPifPaf's figures"))),
      m_axis(comboBox("xAxis", {tr("step"), tr("epoch"), tr("time")}, tr("What runs along x"))),
      m_job(session.jobs(), session.logging(this)) {
    layOut();
    makeCommands();
    connect(&m_runs, &OpenRuns::changed, this, &CurvesPage::followRuns);
    connect(m_filter, &QLineEdit::textChanged, m_tree, &SeriesTree::setFilter);
    connect(m_tree, &SeriesTree::ticked, this, &CurvesPage::tick);
    connect(m_tree, &SeriesTree::hovered, &m_figure->view(), &CurveView::hover);
    connect(m_figure, &FigureView::seriesDropped, this,
            [this](const std::vector<std::string>& runs, const std::string& name, std::optional<std::size_t> plot) {
                const std::optional<std::string> companion =
                    plot ? std::optional(m_figure->plots()[*plot]->pane().traces.front().curve.series->name)
                         : std::nullopt;
                for (const std::string& run : runs)
                    m_selection.place(run, name, companion);
                followSelection();
            });
    connect(m_preset, &QComboBox::activated, this, &CurvesPage::redraw);
    connect(m_axis, &QComboBox::activated, this, [this](int index) {
        m_chosenAxis = static_cast<XAxis>(index);
        redraw();
    });
    connect(m_smoothing, &QSlider::valueChanged, this, [this](int percent) {
        m_session.edit([percent](Requests& requests) {
            requests.log.output.smoothing =
                percent > 0 ? std::optional(std::min(percent / 100.0, 0.999)) : std::nullopt;
        });
    });
    connect(&session, &Session::requestsChanged, this, [this](const Requests& before) {
        if (before.log.output.smoothing.value_or(0) == smoothing())
            return;
        const QSignalBlocker quiet(m_smoothing);
        m_smoothing->setValue(qRound(100 * smoothing()));
        redraw();
    });
    connect(m_events, &TableView::rowChosen, this, &CurvesPage::goTo);
    connect(m_events, &TableView::rowActivated, this, [this](std::size_t row) {
        goTo(row);
        if (!dumpedSteps(m_session.sources()).empty())
            m_session.jobs().whenIdle(this, [this] { emit linkWanted(); });
    });
    connect(&m_figure->view(), &CurveView::changed, this, &Page::subjectChanged);
    connect(&m_figure->view(), &CurveView::activated, this, &Page::linkWanted);
    connect(&session.sources(), &Sources::rolesChanged, this,
            [this] { m_figure->view().setDumpedSteps(dumpedSteps(m_session.sources())); });
    followRuns();
}

CurvesPage::~CurvesPage() {
    delete m_side; // the tree refers to our members
}

void CurvesPage::layOut() {
    usePaper(this);
    usePaper(m_side);
    m_tree->setObjectName("seriesTree");
    m_events->setObjectName("eventTable");
    m_events->setEmptyText(tr("No event in what was read"));
    m_eventCount->setBold(true);
    for (const auto& [heading, body] :
         {std::pair<QWidget*, QWidget*>(m_filter, m_tree), std::pair<QWidget*, QWidget*>(m_eventCount, m_events)}) {
        auto* part = new QWidget;
        QVBoxLayout* layout = tightColumn(part);
        layout->addLayout(row({heading}, {8, 6, 8, 4}));
        layout->addWidget(body, 1);
        m_side->addWidget(part);
    }
    m_side->setChildrenCollapsible(false);
    m_side->setSizes({6500, 3500});
    m_side->restoreState(QSettings().value("curves/splitter").toByteArray());

    m_verdict->setBold(true);
    m_smoothing->setObjectName("smoothing");
    m_smoothing->setAccessibleName(tr("Smoothing"));
    m_smoothing->setRange(0, 100);
    m_smoothing->setFixedWidth(fontMetrics().height() * 7);
    m_smoothingText->setFixedWidth(fontMetrics().horizontalAdvance("0.9999"));
    auto* scroll = new QScrollArea;
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setWidgetResizable(true);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setWidget(m_figure);
    m_hint->setMinimumHeight(fontMetrics().height() * 3 / 2);
    m_figure->setFooter(m_hint);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_verdict, nullptr, m_preset, plainLabel(tr(" x axis")), m_axis,
                           plainLabel(tr(" Smoothing")), m_smoothing, m_smoothingText},
                          {8, 6, 8, 3}));
    layout->addWidget(scroll, 1);
}

void CurvesPage::makeCommands() {
    const auto goToNext = [this](int direction) {
        if (const std::optional<std::size_t> next = m_events->nextRow(direction, [](std::size_t) { return true; }))
            goTo(*next);
    };
    const auto focusedPlot = [this] {
        auto* plot = qobject_cast<CurvePlot*>(QApplication::focusWidget());
        return plot ? plot : static_cast<CurvePlot*>(mainPlot());
    };
    const auto askForPlace = [this, focusedPlot] {
        if (const QPointer<CurvePlot> plot = focusedPlot())
            askForText(this, tr("Go to"), tr("The %1 to go to:").arg(plot->xAxis().label), {},
                       [plot](const QString& text) -> QString {
                           const std::vector<double> numbers =
                               numbersIn(QString(text).remove(',')).value_or(std::vector<double>());
                           if (numbers.size() == 1 && plot)
                               plot->showPlace(numbers.front());
                           return numbers.size() == 1 ? QString() : tr("Give one number");
                       });
    };
    QAction* log = makeAction(tr("&Linear or log y"), Qt::Key_L, [this, focusedPlot] {
        if (CurvePlot* plot = focusedPlot())
            m_figure->toggleLog(*plot);
    });
    log->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    m_figure->addAction(log);
    ownCommands().view = {log};
    ownCommands().go = {makeAction(tr("To &step…"), Qt::CTRL | Qt::Key_G, askForPlace),
                        makeAction(tr("&Next event"), Qt::Key_F8, [goToNext] { goToNext(1); }),
                        makeAction(tr("&Previous event"), Qt::SHIFT | Qt::Key_F8, [goToNext] { goToNext(-1); })};
}

QString CurvesPage::lack() const {
    return m_runs.runs().empty() ? tr("This page shows where training runs part, spike or turn NaN, also while they "
                                      "are still being written.\n"
                                      "It needs their logs: console text, JSON Lines, CSV, TensorBoard event files, "
                                      "trainer_state.json, VisualDL's or OpenPifPaf's.")
                                 : QString();
}

void CurvesPage::setCurrent(bool current) {
    if (!std::exchange(m_isCurrent, current))
        redraw();
}

void CurvesPage::followRuns() {
    if (std::exchange(m_keys, m_runs.keys()) != m_runs.keys())
        m_figure->view().pin({});
    m_selection.meet(m_runs.runs(), m_runs.keys());
    m_tree->refresh();
    m_occurrencesAreOld = true;
    m_presets = logs::openPifPafFigures(m_runs.runs(), {m_session.requests().log.figures.hasOwnYAxes, true});
    QStringList names{tr("Ticked series")};
    for (const logs::Figure& preset : m_presets)
        names << shown(preset.name);
    if (names.size() != m_preset->count()) {
        const QString chosen = m_preset->currentText();
        m_preset->clear();
        m_preset->addItems(names);
        m_preset->setCurrentText(chosen);
    }
    m_preset->setVisible(!m_presets.empty());
    emit inputChanged();
    redraw();
}

void CurvesPage::tick(const std::vector<std::string>& runs, const std::string& name, bool ticked) {
    for (const std::string& run : runs)
        m_selection.setTicked(run, name, ticked);
    followSelection();
}

void CurvesPage::followSelection() {
    m_tree->refresh();
    m_preset->setCurrentIndex(0);
    redraw();
}

void CurvesPage::redraw() {
    m_smoothingText->setText(QString::number(smoothing()));
    if (!m_isCurrent)
        return;
    const bool isPreset = m_preset->currentIndex() > 0;
    m_axis->setEnabled(!isPreset);
    for (CurvePlot* plot : m_figure->plots())
        plot->setStale(true);
    using Result = std::pair<DrawingPtr, std::vector<logs::Occurrence>>;
    const auto work = [figure = isPreset ? m_presets[m_preset->currentIndex() - 1]
                                         : m_selection.figure(m_runs.runs(), m_runs.keys()),
                       runs = m_runs.runs(), tolerance = m_session.requests().log.output.tolerance,
                       known = m_occurrencesAreOld ? std::nullopt : std::optional(m_occurrences),
                       settings = Drawing::Settings{isPreset ? std::nullopt : m_chosenAxis, smoothing(),
                                                    m_runs.colours()}](const Control& control) {
        Result result{nullptr, known ? *known : logs::occurrencesOf(runs, tolerance)};
        result.first = std::make_shared<const Drawing>(figure, result.second, settings, control);
        return result;
    };
    m_job.start(tr("Drawing the curves"), work, [this, isPreset, labels = m_runs.shortLabels()](Result result) {
        m_figure->setDrawing(result.first, isPreset ? logs::ShortLabels() : labels);
        const std::vector<Drawing::Pane>& panes = result.first->panes;
        if (!panes.empty() && (!m_chosenAxis || isPreset))
            m_axis->setCurrentIndex(static_cast<int>(panes.front().axis));
        else if (m_chosenAxis)
            m_axis->setCurrentIndex(static_cast<int>(*m_chosenAxis));
        m_hint->setText(panes.empty() ? tr("Tick a series, or drag one here")
                        : isPreset    ? QString()
                        : result.first->isSweep
                            ? tr("Point at a line or its name to lift a run, and click to keep it lifted")
                            : tr("Drag a series onto a plot to overlay it, or here for a plot of its own"),
                        &Ink::faint);
        if (std::exchange(m_occurrencesAreOld, false))
            showOccurrences(std::move(result.second));
        goToAwaited();
    });
}

void CurvesPage::showOccurrences(std::vector<logs::Occurrence> occurrences) {
    const auto isSame = [](const logs::Occurrence& a, const logs::Occurrence& b) {
        return a.kind == b.kind && a.x == b.x && a.run == b.run && a.series->name == b.series->name;
    };
    const bool sameRows = std::ranges::equal(occurrences, m_occurrences, isSame) && !occurrences.empty();
    m_occurrences = std::move(occurrences);
    const std::vector<logs::Run> runs = m_runs.shortRuns();
    const Table table = narrowed(logs::occurrenceTable(runs, m_occurrences), m_occurrences);
    sameRows ? m_events->updateTable(table, {}) : m_events->setTable(table, {});
    m_eventCount->setText(shown(counted(std::ssize(m_occurrences), "event")));

    const Cell verdict = verdictOf(runs, m_occurrences);
    m_verdict->setText(shown(exactText(verdict)), penOf(verdict.tone));
}

void CurvesPage::goTo(std::size_t occurrence) {
    if (m_occurrencesAreOld) // its run may be gone
        return;
    m_events->setCurrentRow(occurrence);
    m_awaited = m_occurrences[occurrence];
    if (m_runs.isSweep())
        m_figure->view().pin(m_awaited->run);
    for (std::size_t run = 0; run < m_runs.runs().size(); ++run)
        if (run == m_awaited->run || !m_awaited->kind)
            m_selection.setTicked(m_runs.keys()[run], m_awaited->series->name, true);
    emit m_session.said(
        shown(m_awaited->series->name + ": " + m_awaited->details) +
        (m_awaited->dropped ? tr("; a restart dropped it, and \"Keep all points\" in Options shows it") : QString()));
    followSelection();
}

void CurvesPage::goToAwaited() {
    for (const std::optional<std::string> name = std::exchange(m_sought, {}); CurvePlot * plot : m_figure->plots()) {
        if (std::ranges::any_of(plot->pane().traces,
                                [&](const Drawing::Trace& trace) { return trace.curve.series->name == name; })) {
            m_figure->view().setActivePane(&plot->pane() - plot->drawing()->panes.data());
            plot->setFocus();
            findChild<QScrollArea*>()->ensureWidgetVisible(plot);
        }
    }
    const std::optional<logs::Occurrence> awaited = std::exchange(m_awaited, {});
    for (CurvePlot* plot : awaited ? m_figure->plots() : std::vector<CurvePlot*>()) {
        const auto isOfIt = [&](const Drawing::Trace& trace) {
            return trace.curve.series->name == awaited->series->name;
        };
        if (const double place = placeOf(*awaited, plot->pane().axis);
            std::ranges::any_of(plot->pane().traces, isOfIt) && std::isfinite(place)) {
            plot->showPlace(place);
            findChild<QScrollArea*>()->ensureWidgetVisible(plot);
        }
    }
}

std::optional<Export> CurvesPage::exportTables() const {
    if (m_figure->plots().empty())
        return std::nullopt;
    const Table points = logs::pointTable(drawnOf(m_runs.runs(), m_figure->plots()),
                                          smoothing() > 0 ? std::optional(smoothing()) : std::nullopt);
    return Export{
        .tables = {points, logs::seriesTable(m_runs.runs()),
                   logs::occurrenceTable(
                       m_runs.runs(), logs::occurrencesOf(m_runs.runs(), m_session.requests().log.output.tolerance))},
        .totalRows = points.rows.size(),
        .extraTables = 2};
}

void CurvesPage::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

void CurvesPage::saveLayout() const {
    if (m_side->isVisible())
        QSettings().setValue("curves/splitter", m_side->saveState());
    m_events->saveLayout();
}

void CurvesPage::resetLayout() {
    m_side->setSizes({6500, 3500});
    m_events->resetLayout();
}

} // namespace ts::gui
