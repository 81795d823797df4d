#include "app/gui/compare/ComparePage.h"

#include "app/gui/compare/PairingDialog.h"
#include "app/gui/compare/PartnerChoice.h"
#include "app/gui/compare/RemarksLine.h"
#include "app/gui/tensorplots/PairPlots.h"
#include "core/base/Text.h"
#include "core/compare/ComparisonOutput.h"

#include <QApplication>
#include <QSettings>

namespace ts::gui {
namespace {

QString figuresOf(const Metrics& metrics) {
    if (!metrics.finite)
        return metrics.nonFiniteMismatch > 0 ? QObject::tr("No position is finite on both sides") : QString();
    const Differences& d = *metrics.finite;
    const auto text = [](const Cell& cell, Look look) { return shown(displayText(cell, look)); };
    QString line = QObject::tr("rel diff %1     max abs %2 at %3     cosine %4     SQNR %5 dB")
                       .arg(text(d.relDiff, Look::Error), text(pairValue(metrics, d.maxAbs), Look::Error),
                            shown(toText(d.maxCoordinate)), text(d.cosine, Look::Ratio), text(d.sqnrDb, Look::Level));
    if (d.maxUlp)
        line += QObject::tr("     max ULP %1").arg(text(Whole{static_cast<Wide>(*d.maxUlp)}, Look::Count));
    if (metrics.perToken && !metrics.perToken->empty()) {
        const auto worst = std::ranges::max_element(*metrics.perToken);
        line += QObject::tr("     worst token %1, rel diff %2")
                    .arg(worst - metrics.perToken->begin())
                    .arg(text(*worst, Look::Error));
    }
    return metrics.compared > 0 && metrics.nonFiniteMismatch + metrics.nonFiniteEqual > 0
               ? QObject::tr("Where both are finite:  %1").arg(line)
               : line;
}

QString causeText(Cause cause) {
    constexpr std::array texts{"An error is introduced here.",
                               "Its error is inherited from earlier pairs.",
                               "Its error has grown slowly, as rounding does.",
                               "Only the layout differs, to no effect.",
                               "Its quantisation explains its error.",
                               "Rounding explains its error.",
                               "The two are equal."};
    return QObject::tr(texts[static_cast<std::size_t>(cause)]);
}

QString partnerOf(const PairRow& row) {
    if (!row.pairedBy || (row.targetName == row.name && row.viewText.empty()))
        return {};
    return QObject::tr("Paired with %1 by %2").arg(shown(row.targetName.value_or("")), shown(keyOf(*row.pairedBy))) +
           (row.viewText.empty() ? QString() : ": " + shown(row.viewText));
}

QString kindOf(const PairRow& row) {
    const auto describe = [](const Tensor& tensor) {
        return shown(toText(tensor.shape())) + "   " + shown(tensor.dtypeName());
    };
    if (row.isComparable())
        return shown(toText(row.target->shape())) + "   " +
               QObject::tr("%1 vs %2").arg(shown(row.baseline->dtypeName()), shown(row.target->dtypeName()));
    if (row.baseline && row.target)
        return QObject::tr("%1 vs %2").arg(shown(row.baseline->dtypeName()), shown(row.target->dtypeName()));
    return row.baseline || row.target ? describe(row.baseline ? *row.baseline : *row.target) : QString();
}

} // namespace

ComparePage::ComparePage(Session& session)
    : m_session(session),
      m_worst(toolButton("worst", tr("Worst"), tr("Go to the worst element; again for the next (Ctrl+J)"))),
      m_otherSide(toolButton("otherSide", {}, tr("The shapes differ, so one side is drawn at a time"))) {
    usePaper(this);
    m_name->setBold(true);
    m_verdict->setBold(true);
    QVBoxLayout* layout = tightColumn(this);
    QHBoxLayout* heading = row({m_name, m_kind, m_verdict, nullptr, m_pairByHand, m_otherSide, m_worst}, {8, 6, 8, 0});
    heading->setSpacing(16);
    m_origin->setBold(true);
    m_originLine->setAutoFillBackground(true);
    m_originLine->setBackgroundRole(QPalette::AlternateBase);
    m_originLine->setLayout(row({m_origin, nullptr, m_toOrigin}, {8, 2, 8, 2}));
    m_origin->setMinimumHeight(m_toOrigin->sizeHint().height());
    layout->addWidget(m_originLine);
    layout->addWidget(new RemarksLine(m_live));
    layout->addLayout(heading);
    layout->addLayout(row({m_partner, nullptr}, {8, 0, 8, 2}));
    layout->addLayout(row({m_hints, nullptr}, {8, 0, 8, 2}));
    layout->addLayout(row({m_figures, nullptr}, {8, 0, 8, 4}));
    layout->addWidget(m_slicing);
    layout->addWidget(m_splitter, 1);
    m_distributions = new DistributionPanel(session, m_view);
    m_splitter->addWidget(m_maps);
    auto* lower = new QWidget;
    lower->setLayout(row({m_distributions, m_savedHistograms}, {}));
    m_splitter->addWidget(lower);
    m_splitter->setChildrenCollapsible(false);
    m_splitter->setSizes({6200, 3800});
    m_splitter->restoreState(QSettings().value("compare/splitter").toByteArray());

    connect(m_worst, &QToolButton::clicked, &m_finder, &CellFinder::goToWorst);
    connect(m_toOrigin, &QToolButton::clicked, this, &ComparePage::goToOrigin);
    connect(m_pairByHand, &QToolButton::clicked, this, [this] {
        askForPartner(m_session, m_live.rows(), *m_list->selected(), this, [this](const NameMap::Pair& pair) {
            m_session.edit([&](Requests& requests) { requests.compare.pairByHand(pair); });
        });
    });
    connect(&m_view, &PairView::cellsChanged, this, &ComparePage::showDiagnosis);
    connect(&m_live, &LiveComparison::rowsChanged, this, &ComparePage::showDiagnosis);
    connect(m_otherSide, &QToolButton::clicked, this, [this] {
        m_showsTargetSide = !m_showsTargetSide;
        showSelection();
    });
    connect(m_list, &PairList::selectionChanged, this, &ComparePage::showSelection);
    connect(&m_list->table(), &TableView::rowActivated, &m_finder, &CellFinder::goToWorst);
    connect(&m_live, &LiveComparison::rowsChanged, this, &ComparePage::followMasks);
    connect(&m_live, &LiveComparison::rowsChanged, this, &ComparePage::showHeading);
    connect(&m_live, &LiveComparison::rowsChanged, this, &ComparePage::suggestWorstSlice);
    connect(&m_live, &LiveComparison::aboutToReplace, this, [this] { m_session.problems().set(&m_view, {}); });
    connect(&m_view.viewport(), &Viewport::viewChanged, this, [this] {
        if (m_view.viewport().visible() != m_view.viewport().whole())
            m_list->keepSelection();
    });
    connect(&m_live, &LiveComparison::replaced, this, &Page::inputChanged);
    connect(&m_live, &LiveComparison::rowsChanged, this, &Page::inputChanged);

    makeCommands();
    showSelection();
}

QString ComparePage::lack() const {
    if (!m_live.rows().empty() || m_live.isMeasuring())
        return {};
    const CompareRequest& request = m_session.requests().compare;
    return (m_live.comparison().target || m_live.isAlone()) && (request.filter || request.exclude)
               ? tr("No tensor's name passes the filter that is set under Edit > Options, so nothing was compared.")
               : tr("This page shows where two runs differ. It needs their tensor dumps: drop them here.");
}

void ComparePage::showEntry(const Json& place) {
    const Role role = place["role"].asChoice(Role::Target).value_or(Role::Baseline);
    const OpenSource* source = m_session.sources().openHolderOf(role);
    const Index entry = place["entry"].asInteger().value_or(-1);
    const std::vector<PairRow>& rows = m_live.rows();
    const Tensor* tensor = source ? source->dump->tensorAt(entry) : nullptr;
    const auto row =
        std::ranges::find_if(rows, [&](const PairRow& each) { return tensor && each.holds(tensor, role); });
    if (row == rows.end())
        return emit m_session.said(tr("The Compare page does not list that tensor"));
    m_showsTargetSide = role == Role::Target;
    m_list->select(row - rows.begin());
    place["extreme"].isTrue() ? m_finder.goToExtreme(m_showsTargetSide && row->isComparable() ? Target : Baseline)
                              : m_finder.goToWorst();
}

ComparePage::~ComparePage() {
    // These refer to our members, so they must go first.

    delete m_list;
    delete m_slicing;
    delete m_splitter;
}

void ComparePage::makeCommands() {
    const auto focusedChannel = [this] {
        return m_maps->channelOf(QApplication::focusWidget()).value_or(m_view.subject().second ? Difference : Baseline);
    };
    const auto inPlots = [this](QAction* action) {
        action->setShortcutContext(Qt::WidgetShortcut);
        for (Plot* plot : findChildren<Plot*>())
            plot->addAction(action);
        return action;
    };
    const auto goToFailure = [this](int direction) {
        if (!m_list->selectFailure(direction))
            emit m_session.said(tr("No row that is shown has failed"));
    };
    QAction* logCounts =
        makeAction(tr("Log &counts in histograms"), {}, [this](bool log) { m_distributions->setLogCounts(log); });
    logCounts->setCheckable(true);
    logCounts->setChecked(true);
    QAction* flicker =
        makeAction(tr("&Baseline in the target's place\tHold B"), {}, [this](bool held) { m_maps->setFlicker(held); });
    flicker->setCheckable(true);

    ownCommands().edit = {
        makeAction(tr("Clear the &brush, then the region"), Qt::Key_Escape,
                   [this] { m_view.brush() ? m_view.setBrush({}) : m_view.viewport().setRegion({}); }),
        makeAction(tr("Pairi&ng and dims…"), Qt::CTRL | Qt::Key_M,
                   [this] { (new PairingDialog(m_session, this))->open(); })};
    ownCommands().view = {
        inPlots(makeAction(tr("&Linear or log10 colours"), Qt::Key_L, [this] { m_maps->colours().toggleLog(); })),
        logCounts,
        makeAction(tr("&Enlarge or restore a map\tDouble click"), {},
                   [this, focusedChannel] { m_maps->toggleEnlarged(focusedChannel()); }),
        flicker,
        makeAction(tr("T&olerance…"), {}, [this] { m_list->askForTolerance(); }),
    };
    ownCommands().go = {
        makeAction(tr("To &index…"), Qt::CTRL | Qt::Key_G, [this] { m_finder.askForIndex(); }),
        makeAction(tr("To &worst element"), Qt::CTRL | Qt::Key_J, [this] { m_finder.goToWorst(); }),
        nullptr,
        makeAction(tr("To the &origin"), Qt::CTRL | Qt::Key_I, [this] { goToOrigin(); }),
        makeAction(tr("&Next failing pair"), Qt::Key_F8, [goToFailure] { goToFailure(1); }),
        makeAction(tr("&Previous failing pair"), Qt::SHIFT | Qt::Key_F8, [goToFailure] { goToFailure(-1); }),
        nullptr,
        inPlots(makeAction(tr("Next &slice"), Qt::Key_PageDown, [this] { m_slicing->step(1); })),
        inPlots(makeAction(tr("Previous s&lice"), Qt::Key_PageUp, [this] { m_slicing->step(-1); })),
    };
}

const PairRow* ComparePage::selectedRow() const {
    return m_list->selected() ? &m_live.rows()[*m_list->selected()] : nullptr;
}

Subject ComparePage::subjectOf(const PairRow& row) const {
    if (m_live.saved() || row.isComparable())
        return pairSubject(row, m_live.saved() ? &m_live.saved()->previews[&row - m_live.rows().data()] : nullptr);
    const bool showsTarget = !row.baseline || (row.target && m_showsTargetSide);
    Subject lone{.first = showsTarget ? row.target : row.baseline, .firstIsTarget = showsTarget};
    if (m_live.isAlone())
        lone.note = tr("Drop a second dump to compare");
    else if (row.isUnmatched())
        lone.note = showsTarget ? tr("The baseline has no tensor to pair with this one")
                                : tr("The target has no tensor to pair with this one");
    else
        lone.note = row.problem ? tr("Could not be read: %1").arg(shown(row.problem->cause))
                                : tr("The shapes differ, so nothing is subtracted");
    try {
        lone.omission = withMaskedEntries({}, lone.first.get(), nullptr);
    } catch (const Error& error) {
        return {.note = tr("Could not be read: %1").arg(shown(error.problem().cause))};
    }
    return lone;
}

void ComparePage::showSelection() {
    const PairRow* row = selectedRow();
    showHeading();
    m_view.setSubject(row ? subjectOf(*row) : Subject{.note = tr("Pairing the tensors…")});
    m_worst->setEnabled(m_view.subject().hasCells());
    m_savedHistograms->setVisible(m_live.saved() != nullptr);
    if (m_live.saved()) {
        m_savedHistograms->setPreview(row ? m_live.saved()->previews[*m_list->selected()] : results::Preview());
        m_distributions->hide();
    }
    emit subjectChanged();
    suggestWorstSlice();
}

void ComparePage::followMasks() {
    const PairRow* row = selectedRow();
    const Subject& subject = m_view.subject();
    if (!row || m_live.saved() || !subject.second || subject.second != row->target)
        return;
    if (const Omission now = row->omission();
        now.hasMasks() != subject.omission.hasMasks() || now.gaps != subject.omission.gaps)
        m_view.setSubject(subjectOf(*row));
}

void ComparePage::suggestWorstSlice() {
    const PairRow* row = selectedRow();
    // While rows are being measured, the selection may yet move on from one that passed.
    if (!row || !row->metrics || m_live.saved() || (m_live.isMeasuring() && !row->diverges()))
        return;
    if (const std::optional<Coordinate> worst = worstCoordinate(*row))
        m_view.suggestSlice(*worst);
}

void ComparePage::showHeading() {
    const PairRow* row = selectedRow();
    m_otherSide->setVisible(row && row->status == Status::ShapeMismatch);
    m_pairByHand->setVisible(row && row->isUnmatched() && !m_live.isAlone() && !m_live.saved());
    m_otherSide->setText(m_showsTargetSide ? tr("Show the baseline") : tr("Show the target"));
    m_name->setText(row ? shown(row->label()) : QString());
    m_kind->setText(row ? kindOf(*row) : QString());
    QString figures = row && row->metrics ? figuresOf(*row->metrics) : QString();
    const QString partner = row ? partnerOf(*row) : QString();
    m_partner->setText(partner, &Ink::faint);
    m_partner->setVisible(!partner.isEmpty());
    if (const Shape* cell = row && m_live.saved() ? &m_live.saved()->previews[*m_list->selected()].cell : nullptr;
        cell && *cell != Shape{1, 1})
        figures += tr("     each cell is the worst of %1×%2").arg((*cell)[0]).arg((*cell)[1]);
    m_figures->setText(figures.trimmed(), &Ink::faint);
    if (!row || m_live.isAlone())
        m_verdict->setText({});
    else if (row->status == Status::Passed && row->metrics->compared > 0)
        m_verdict->setText(tr("✓ Pass"), &Ink::good);
    else if (m_live.comparison().isDifference(*row))
        m_verdict->setText(tr("✗ FAIL: %1").arg(shown(row->problem ? row->problem->cause : row->explanation())),
                           &Ink::bad);
    else
        m_verdict->setText(row->status == Status::Pending ? tr("measuring…") : shown(row->explanation()),
                           &Ink::doubtful);
}

void ComparePage::showDiagnosis() {
    const Comparison& comparison = m_live.comparison();
    const std::optional<std::size_t> origin = comparison.origin();
    const std::string verdict(trimmed(comparison.target ? comparison.verdict() + " " + comparison.caveat() : ""));
    const Summary summary = comparison.summary();
    const bool isClear = summary.failed + summary.unmatched == 0 && summary.passed > summary.vacuous;
    m_originLine->setVisible(comparison.target != nullptr);
    if (verdict.empty())
        m_origin->setText(m_live.isMeasuring() ? tr("Looking for the origin…") : tr("Nothing was diagnosed."),
                          &Ink::faint);
    else if (origin || comparison.hasFailingFinding() || summary.errors > 0)
        m_origin->setText(shown(verdict), &Ink::bad);
    else
        m_origin->setText(shown(verdict), isClear && !comparison.hasPlainFailure() ? &Ink::good : &Ink::doubtful);
    m_toOrigin->setVisible(origin && origin != m_list->selected());

    const PairRow* row = selectedRow();
    QStringList texts;
    for (const Hint& hint : row ? row->hints : std::vector<Hint>())
        texts << shown(hint.text);
    if (row && row->cause && (row->cause != Cause::None || row->metrics->compared > 0))
        texts.prepend(causeText(*row->cause));
    if (const std::string leftOut = row ? row->leftOutText() : ""; !leftOut.empty())
        texts << tr("It has %1.").arg(shown(leftOut));
    m_hints->setText(texts.join(' '));
    m_hints->setVisible(comparison.target != nullptr);
    m_view.viewport().setOutlines(row ? outlinesOf(*row, m_view.slice()) : std::vector<CellRect>());
}

void ComparePage::goToOrigin() {
    if (const std::optional<std::size_t> origin = m_live.comparison().origin())
        m_list->select(*origin);
    else
        emit m_session.said(tr("There is no origin"));
}

std::optional<Export> ComparePage::exportTables() const {
    return m_live.rows().empty() ? std::nullopt : std::optional(m_live.exportOf(m_list->table().rows().shownRows()));
}

bool ComparePage::copyFrom(QWidget* focused) {
    const std::optional<Channel> channel = m_maps->channelOf(focused);
    if (channel)
        m_finder.copyCells(*channel);
    return channel.has_value();
}

void ComparePage::saveLayout() const {
    if (!m_distributions->isHidden())
        QSettings().setValue("compare/splitter", m_splitter->saveState());
    m_list->table().saveLayout();
}

void ComparePage::resetLayout() {
    m_splitter->setSizes({6200, 3800});
    m_list->table().resetLayout();
}

} // namespace ts::gui
