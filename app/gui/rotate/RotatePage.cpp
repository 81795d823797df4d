#include "app/gui/rotate/RotatePage.h"

#include "app/gui/rotate/ShownRanking.h"

#include <QSettings>

namespace ts::gui {
namespace {

QString channelName(Channel channel) {
    return channel == Baseline ? QObject::tr("Baseline")
           : channel == Target ? QObject::tr("Target")
                               : QObject::tr("Target − baseline");
}

} // namespace

RotatePage::RotatePage(Session& session)
    : m_session(session), m_channel(comboBox("rotateSource", {}, tr("Whose tensors to rotate"))),
      m_studyJob(
          session.jobs(),
          {.failed =
               [this](const Problem& problem) {
                   m_view->showNote(shown((*m_ranking.tensors())[*m_table->currentRow()].name),
                                    tr("Cannot be rotated: %1.").arg(shown(problem.text())));
               },
           .cancelled = [this] { m_view->showNote({}, tr("Not computed. Select another row, or press F5.")); }}) {
    m_view->addControls(m_controls);
    m_view->splitter().restoreState(QSettings().value("rotate/splitter").toByteArray());
    tightColumn(this)->addWidget(m_view);
    usePaper(m_side);
    m_table->setObjectName("rankingTable");
    m_table->stretchNames(14);
    m_table->rows().setRowHelp(
        [this](std::size_t row) { return (*m_ranking.tensors())[row].problem.value_or(Problem()).text(); });
    QVBoxLayout* side = tightColumn(m_side);
    side->addLayout(row({plainLabel(tr("Rotate")), m_channel, nullptr, m_count}, {8, 8, 8, 3}));
    side->addLayout(row({m_filter}, {8, 3, 8, 6}));
    side->addWidget(m_table, 1);

    const auto keepSelection = [this] {
        if (m_table->currentRow())
            m_chosen = (*m_ranking.tensors())[*m_table->currentRow()].name;
    };
    connect(&m_ranking, &Ranking::replaced, this, &RotatePage::showTensors);
    connect(&m_ranking, &Ranking::measured, this, &RotatePage::showFigures);
    connect(m_channel, &QComboBox::activated, this, [this, keepSelection](int index) {
        keepSelection();
        m_ranking.setChannel(m_ranking.channels().at(index));
    });
    connect(m_filter, &QLineEdit::textChanged, this, [this] { m_table->rows().setFilter(filter()); });
    connect(&m_table->rows(), &TableModel::arranged, this, &RotatePage::showCount);
    connect(m_table, &TableView::rowChosen, this, [this, keepSelection] {
        keepSelection();
        studySelection();
    });
    connect(m_controls, &RotationControls::changed, this, [this] {
        m_session.edit([this](Requests& requests) {
            RotationOptions& rotation = requests.rotate.rotation;
            const bool keepsUsual = !rotation.quant && m_controls->options().quant == usualQuantFormat;
            rotation = m_controls->options();
            rotation.quant = keepsUsual ? nullptr : rotation.quant;
        });
    });
    connect(&session, &Session::requestsChanged, this, [this, keepSelection](const Requests& before) {
        if (m_session.requests().rotate == before.rotate)
            return;
        m_controls->setOptions(m_session.requests().rotate.forRanking());
        keepSelection();
        studySelection();
    });
    connect(&m_view->view().viewport(), &Viewport::viewChanged, this, [this, keepSelection] {
        if (const Viewport& viewport = m_view->view().viewport(); viewport.visible() != viewport.whole())
            keepSelection();
    });
    makeCommands();
    m_controls->setOptions(session.requests().rotate.forRanking());
    showTensors();
    m_table->sortByColumn(*m_table->rows().columnOf("gain"), Qt::DescendingOrder);
}

void RotatePage::makeCommands() {
    PairView& view = m_view->view();
    QAction* log =
        makeAction(tr("&Linear or log10 colours"), Qt::Key_L, [this] { m_view->maps().colours().toggleLog(); });
    log->setShortcutContext(Qt::WidgetShortcut);
    for (Plot* plot : findChildren<Plot*>())
        plot->addAction(log);
    ownCommands().edit = {makeAction(tr("Clear the &brush, then the region"), Qt::Key_Escape,
                                     [&view] { view.brush() ? view.setBrush({}) : view.viewport().setRegion({}); })};
    ownCommands().view = {log};
    ownCommands().go = {makeAction(tr("To the &largest element"), Qt::CTRL | Qt::Key_J,
                                   [this] { m_view->finder().goToExtreme(Baseline); })};
}

QString RotatePage::lack() const {
    return m_ranking.channels().empty()
               ? tr("This page shows a tensor's outlier channels, and what a Hadamard rotation "
                    "gains when it is quantised.\n"
                    "It needs a tensor dump: drop one here.")
               : QString();
}

TableModel::Filter RotatePage::filter() const {
    return [tensors = m_ranking.tensors(), matches = NameFilter(m_filter->text())](std::size_t row) {
        return matches((*tensors)[row].name);
    };
}

void RotatePage::showTensors() {
    m_channel->clear();
    for (const Channel channel : m_ranking.channels())
        m_channel->addItem(channelName(channel));
    m_channel->setCurrentText(channelName(m_ranking.channel()));
    const std::vector<RankedTensor>& tensors = *m_ranking.tensors();
    m_table->setTable(shownRanking(m_ranking.tensors()), filter());
    auto selected = std::ranges::find(tensors, m_chosen, &RankedTensor::name);
    if (selected == tensors.end() && !tensors.empty()) {
        m_chosen.reset();
        selected = std::ranges::max_element(tensors, {},
                                            [](const RankedTensor& ranked) { return isWorthRanking(*ranked.tensor); });
    }
    if (selected != tensors.end())
        m_table->setCurrentRow(selected - tensors.begin());
    studySelection();
    emit inputChanged();
}

void RotatePage::showFigures() {
    // Rows keep their places while figures arrive, so that nothing moves under the pointer.
    m_table->updateTable(shownRanking(m_ranking.tensors()), filter(), !m_ranking.isMeasuring());
    showCount();
    if (m_ranking.isMeasuring() || m_chosen)
        return;
    // Of equal gains the first, as the table has it on top.
    const std::vector<RankedTensor>& tensors = *m_ranking.tensors();
    const auto best = std::ranges::max_element(tensors, {}, [](const RankedTensor& ranked) {
        return std::pair(ranked.study != nullptr, ranked.study ? ranked.study->gain().value_or(-infinity) : 0);
    });
    if (best != tensors.end() && best->study && m_table->currentRow() != best - tensors.begin()) {
        m_table->setCurrentRow(best - tensors.begin());
        studySelection();
    }
}

void RotatePage::showCount() {
    m_count->setText(
        tr("%1 of %2").arg(groupedNumber(m_table->rows().rowCount()), groupedNumber(std::ssize(*m_ranking.tensors()))) +
        (m_ranking.isMeasuring() ? tr(", ranking…") : QString()));
}

void RotatePage::studySelection() {
    m_studyJob.stop();
    emit subjectChanged();
    if (m_study && (!m_table->currentRow() || (*m_ranking.tensors())[*m_table->currentRow()].tensor != m_study->tensor))
        m_study.reset();
    if (!m_table->currentRow())
        return m_view->showNote({}, m_ranking.hasFailed() ? tr("There is nothing to rotate: see Edit > Options.")
                                    : m_ranking.channel() == Difference
                                        ? tr("No pair has equal shapes, so there is no difference to rotate.")
                                        : tr("Listing the tensors…"));
    const RankedTensor& ranked = (*m_ranking.tensors())[*m_table->currentRow()];
    m_controls->offer(ranked.tensor->shape());
    m_view->setStale();
    using Outcome = std::pair<RotationView::StudyPtr, std::optional<RotatedValues>>;
    m_studyJob.start(
        tr("Rotating"),
        [ranked, earlier = m_study, request = m_session.requests().rotate,
         backend = m_session.backend()](const Control& control) {
            const auto study = std::make_shared<const RotationStudy>(
                studyRotation(ranked.name, ranked.tensor, request.forRanking(), *backend, control, earlier.get()));
            return Outcome(study, request.values ? std::optional(collectRotated(*study, *request.values, nullptr,
                                                                                backend, control))
                                                 : std::nullopt);
        },
        [this, channel = m_ranking.channel()](const Outcome& outcome) {
            m_study = outcome.first;
            m_view->showStudy(outcome.first, outcome.second, channelName(channel).toLower(), penOfSide(channel),
                              shown(m_ranking.tokensOf(*outcome.first)));
        });
}

std::optional<Export> RotatePage::exportTables() const {
    if (m_ranking.tensors()->empty())
        return std::nullopt;
    Export content{.tables = {rankingTable(m_ranking.tensors())}, .totalRows = m_ranking.tensors()->size()};
    content.tables.front().rows = m_table->rows().shownRows();
    return content;
}

void RotatePage::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

bool RotatePage::copyFrom(QWidget* focused) {
    const std::optional<Channel> channel = m_view->maps().channelOf(focused);
    if (channel)
        m_view->finder().copyCells(*channel);
    return channel.has_value();
}

void RotatePage::saveLayout() const {
    if (m_view->view().subject().hasCells())
        QSettings().setValue("rotate/splitter", m_view->splitter().saveState());
    m_table->saveLayout();
}

void RotatePage::resetLayout() {
    m_view->splitter().setSizes({6200, 3800});
    m_table->resetLayout();
}

} // namespace ts::gui
