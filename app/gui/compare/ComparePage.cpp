#include "app/gui/compare/ComparePage.h"

#include "app/gui/compare/PartnerChoice.h"
#include "app/gui/tensorplots/PairPlots.h"
#include "core/anatomy/Headline.h"

#include <QApplication>
#include <QSettings>

namespace ts::gui {
ComparePage::ComparePage(Session& session)
    : m_session(session),
      m_worst(toolButton("worst", tr("Worst"), tr("Go to the worst element; again for the next (Ctrl+J)"))),
      m_otherSide(toolButton("otherSide", {}, tr("The shapes differ, so one side is drawn at a time"))) {
    layOut();
    connectParts();
    makeCommands();
    m_tabs->setCurrentIndex(static_cast<int>(View::Maps));
    showSelection();
}

void ComparePage::layOut() {
    usePaper(this);
    m_name->setBold(true);
    m_verdict->setBold(true);
    m_verdict->setElideMode(Qt::ElideRight);
    m_tabs->setObjectName("viewTabs");
    m_tabs->setAccessibleName(tr("View"));
    m_tabs->setExpanding(false);
    m_tabs->setDrawBase(false);
    m_tabs->setUsesScrollButtons(false);
    for (const View view : allViews)
        m_tabs->setTabToolTip(m_tabs->addTab(titleOf(view)), QString("Alt+%1").arg(static_cast<int>(view) + 1));
    m_panes->addWidget(m_maps);
    m_panes->addWidget(m_boards);

    auto* centre = new QWidget;
    QVBoxLayout* layout = tightColumn(centre);
    layout->addLayout(row({m_tabs, nullptr, m_worst}, {4, 2, 8, 0}));
    QHBoxLayout* heading = row({m_name, m_verdict, nullptr, m_pairByHand, m_otherSide}, {8, 5, 8, 2});
    heading->setSpacing(16);
    layout->addLayout(heading);
    layout->addWidget(m_slicing);
    layout->addWidget(m_panes, 1);
    m_splitter->addWidget(centre);
    m_splitter->addWidget(m_inspector);
    m_splitter->setCollapsible(0, false);
    m_splitter->setSizes({8000, 2000});
    m_splitter->restoreState(QSettings().value("compare/inspector").toByteArray());
    tightColumn(this)->addWidget(m_splitter);
}

void ComparePage::connectParts() {
    const auto toWorst = [this] { inMaps([this] { m_finder.goToWorst(); }); };
    connect(m_worst, &QToolButton::clicked, this, toWorst);
    connect(m_list, &PairList::rowActivated, this, toWorst);
    connect(m_list, &PairList::tableShown, this, &Page::wideSideWanted);
    connect(m_top, &VerdictPanel::originWanted, this, &ComparePage::goToOrigin);
    connect(m_tabs, &QTabBar::currentChanged, this, &ComparePage::followView);
    connect(m_tabs, &QTabBar::tabBarClicked, this, [this] { m_viewIsChosen = true; });
    connect(m_boards, &BoardPane::picked, this, &ComparePage::takePick);
    connect(m_pairByHand, &QToolButton::clicked, this, [this] {
        askForPartner(m_session, m_live.rows(), *m_list->selected(), this, [this](const NameMap::Pair& pair) {
            m_session.edit([&](Requests& requests) { requests.compare.pairByHand(pair); });
        });
    });
    connect(m_otherSide, &QToolButton::clicked, this, [this] {
        m_showsTargetSide = !m_showsTargetSide;
        showSelection();
    });
    connect(m_inspector, &Inspector::noteEdited, this, [this](const QString& text) {
        const Note* old = m_session.notes().find(key().toStdString(), subject().toStdString());
        m_session.notes().put(
            {{key().toStdString(), state()}, subject().toStdString(), text.toStdString(), old && old->isReviewed});
    });
    connect(&m_session.notes(), &Notes::changed, this, &ComparePage::showNote);
    connect(m_list, &PairList::selectionChanged, this, &ComparePage::showSelection);

    connect(&m_view, &PairView::cellsChanged, this, [this] {
        showOutlines();
        m_boards->invalidate();
    });
    connect(&m_view.viewport(), &Viewport::crosshairChanged, this, &ComparePage::followCrosshair);
    connect(&m_view.viewport(), &Viewport::viewChanged, this, [this] {
        if (m_view.viewport().visible() != m_view.viewport().whole())
            m_list->keepSelection();
    });
    connect(&m_live, &LiveComparison::aboutToReplace, this, [this] { m_session.problems().set(&m_view, {}); });
    connect(&m_live, &LiveComparison::replaced, this, [this] {
        if (!m_viewIsChosen)
            m_tabs->setCurrentIndex(static_cast<int>(m_live.anatomy()->isLarge() ? View::Overview : View::Maps));
        emit inputChanged();
    });
    connect(&m_live, &LiveComparison::rowsChanged, this, [this] {
        followMasks();
        showHeading();
        showOutlines();
        suggestWorstSlice();
        m_live.isMeasuring() ? m_boards->invalidate({View::Overview}) : m_boards->invalidate();
        emit inputChanged();
    });
}

void ComparePage::showView(View view) {
    m_viewIsChosen = true;
    m_tabs->setCurrentIndex(static_cast<int>(view));
}

void ComparePage::inMaps(const std::function<void()>& command) {
    if (shownView() != View::Maps)
        emit aboutToJump();
    showView(View::Maps);
    command();
}

void ComparePage::followView() {
    const View view = shownView();
    if (view != View::Maps)
        m_boards->setView(view);
    m_panes->setCurrentIndex(view == View::Maps ? 0 : 1);
    for (QWidget* heading : {m_name, m_verdict}) // the logits are not the selected tensor
        heading->setVisible(view != View::Logits);
    m_slicing->setVisible(view >= View::Maps && view <= View::Lines);
    emit m_session.said({});
}

Plot* ComparePage::mainPlot() {
    return shownView() == View::Maps ? &m_maps->leadingMap() : m_boards->board().findChild<Plot*>();
}

std::optional<Scene> ComparePage::scene() {
    if (!m_list->selected() || (m_live.isFresh() && shownView() == View::Overview))
        return std::nullopt;
    Scene now{m_live.roster(),           m_live.anatomy(),   m_live.isMeasuring(),
              m_live.saved() != nullptr, m_live.memos(),     m_session.sources().snapshot(),
              m_session.backend(),       *m_list->selected()};
    now.aimAt(m_view);
    now.choices = m_choices;
    now.colours = m_maps->colours().choice();
    now.isDark = Ink(palette()).dark;
    now.request = m_session.requests().compare;
    return now;
}

void ComparePage::takePick(const Pick& pick) {
    if (pick.row && pick.row != m_list->selected())
        m_list->select(*pick.row);
    for (const Role role : pick.step ? std::span(bothRoles) : std::span<const Role>())
        if (const OpenSource* source = m_session.sources().openHolderOf(role);
            source && std::ranges::binary_search(source->dump->steps(), *pick.step))
            m_session.sources().chooseStep(source, pick.step);
    if (pick.opensMaps)
        inMaps([] {});
    if (!selectedRow() || !m_view.subject().hasCells())
        return;
    Viewport& viewport = m_view.viewport();
    const Channel channel = m_view.subject().hasDifference() ? Difference : Baseline;
    if (pick.token) {
        viewport.setCrosshair({}, channel);
        m_choices.token = pick.token;
        if (m_live.anatomy()->tokens.axisOf(*selectedRow(), m_view.slice().shape) == m_view.slice().rowAxis)
            viewport.setCrosshair(scene()->cell(), channel);
        m_choices.token = pick.token;
        m_boards->invalidate();
    }
    if (pick.cell && viewport.whole().contains(*pick.cell))
        viewport.setCrosshair(pick.cell, channel);
    if (pick.place && pick.place->start.size() == m_view.slice().shape.size()) {
        m_view.setSlice(m_view.slice().through(pick.place->start));
        const CellRect cells = m_view.slice().cellsOf(*pick.place).value_or(viewport.whole());
        viewport.setRegion(cells == viewport.whole() || pick.opensMaps ? std::nullopt : std::optional(cells));
        const auto span = [](Index first, Index count) {
            return Interval{static_cast<double>(first), static_cast<double>(first + count)};
        };
        if (pick.opensMaps)
            viewport.setView(span(cells.column, cells.columns), span(cells.row, cells.rows));
    }
}

void ComparePage::followCrosshair() {
    const std::optional<CellPosition>& cell = m_view.viewport().crosshair();
    const Slice& slice = m_view.slice();
    if (const PairRow* row = m_list->selected() < m_live.rows().size() ? selectedRow() : nullptr;
        cell && row && m_live.anatomy()->tokens.axisOf(*row, slice.shape) == slice.rowAxis)
        m_choices.token =
            (slice.rowAxis > 0 ? std::max<Index>(slice.indices[0], 0) * slice.whole().rows : 0) + cell->row;
    m_boards->invalidate({View::Values, View::Lines});
}

void ComparePage::showNote() {
    const Note* note = m_session.notes().find(key().toStdString(), subject().toStdString());
    m_inspector->showNote(note ? QString::fromStdString(note->text) : QString());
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
    showView(View::Maps);
    m_showsTargetSide = role == Role::Target;
    m_list->select(row - rows.begin());
    place["extreme"].isTrue() ? m_finder.goToExtreme(m_showsTargetSide && row->isComparable() ? Target : Baseline)
                              : m_finder.goToWorst();
}

ComparePage::~ComparePage() {
    // These refer to our members, so they must go first.

    delete m_top;
    delete m_list;
    delete m_splitter;
}

const PairRow* ComparePage::selectedRow() const {
    return m_list->selected() ? &m_live.rows()[*m_list->selected()] : nullptr;
}

Subject ComparePage::selectedSubject() const {
    if (!m_list->selected())
        return {.note = tr("Pairing the tensors…")};
    if (const std::optional<std::uint32_t>& part = m_list->selectedPart())
        return loneSubject(m_live.anatomy()->tree.nodes[*part].part,
                           m_live.anatomy()->tree.nodes[*part].side == Side::Target);
    return rowSubject(m_live.roster(), m_live.anatomy(), *m_list->selected(), m_live.saved(), m_showsTargetSide);
}

void ComparePage::showSelection() {
    m_view.setSubject(selectedSubject());
    if (m_list->movesByItself())
        m_view.forgetSuggestion();
    showHeading();
    showNote();
    m_worst->setEnabled(m_view.subject().hasCells());
    emit subjectChanged();
    suggestWorstSlice();
}

void ComparePage::followMasks() {
    const PairRow* row = selectedRow();
    const Subject& subject = m_view.subject();
    if (!row || m_live.saved() || !subject.second || subject.second != row->target)
        return;
    if (const Omission now = row->omission(); now.hasMasks() != subject.omission.hasMasks() ||
                                              now.gaps != subject.omission.gaps ||
                                              subject.hasOwnError != (row->cause == Cause::Introduced))
        m_view.setSubject(selectedSubject());
}

void ComparePage::suggestWorstSlice() {
    const PairRow* row = selectedRow();
    // While rows are being measured, the selection may yet move on from one that passed.
    if (!row || !row->metrics || m_live.saved() || m_list->selectedPart() || (m_live.isMeasuring() && !row->diverges()))
        return;
    if (const std::optional<Coordinate> worst = worstCoordinate(*row))
        m_view.suggestSlice(*worst);
}

void ComparePage::showHeading() {
    const PairRow* row = selectedRow();
    m_otherSide->setVisible(row && row->status == Status::ShapeMismatch);
    m_pairByHand->setVisible(row && row->isUnmatched() && !m_live.isAlone() && !m_live.saved());
    m_otherSide->setText(m_showsTargetSide ? tr("Show the baseline") : tr("Show the target"));
    const ModuleTree::Node* part =
        m_list->selectedPart() ? &m_live.anatomy()->tree.nodes[*m_list->selectedPart()] : nullptr;
    m_name->setText(!row   ? QString()
                    : part ? tr("%1: its part %2, %3 %4")
                                 .arg(shown(row->label()), shown(part->label), shown(toText(part->part->shape())),
                                      shown(part->part->dtypeName()))
                           : shown(row->label()));
    m_inspector->showRow(m_list->selected());
    if (!row || part || m_live.isAlone())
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

void ComparePage::showOutlines() {
    const PairRow* row = m_list->selectedPart() ? nullptr : selectedRow();
    m_view.viewport().setOutlines(row ? outlinesOf(*row, m_view.slice()) : std::vector<CellRect>());
}

void ComparePage::goToOrigin() {
    if (!m_live.origin())
        return emit m_session.said(tr("There is no origin"));
    emit aboutToJump();
    m_list->select(*m_live.origin());
    const bool hasHeads = !m_live.saved() && !faultyHeads(*selectedRow(), *m_live.anatomy()).empty();
    if (hasHeads)
        m_choices.heads.reset();
    showView(hasHeads ? View::Heads : View::Maps);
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
    if (m_splitter->isVisible())
        QSettings().setValue("compare/inspector", m_splitter->saveState());
    m_list->table().saveLayout();
}

void ComparePage::resetLayout() {
    m_splitter->setSizes({8000, 2000});
    m_list->table().resetLayout();
}

} // namespace ts::gui
