#include "app/gui/compare/PairList.h"

#include <QHeaderView>

namespace ts::gui {
namespace {

enum StatusChoice { Any, Failed, Passed, Unmatched };

} // namespace

PairList::PairList(LiveComparison& live)
    : m_live(live), m_status(comboBox("statusFilter", {}, tr("Show only rows of this status"))) {
    m_table->setObjectName("pairTable");
    m_table->setWidestColumn(22);
    m_table->stretchNames(18);
    m_table->rows().arrangeInBackground(live.session().jobs());
    m_asTable->setCheckable(true);
    usePaper(this);
    m_lists->addWidget(m_tree);
    m_lists->addWidget(m_table);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_filter, m_status}, {8, 5, 8, 2}));
    layout->addLayout(row({m_count, nullptr, m_asTable}, {8, 0, 8, 3}));
    layout->addWidget(m_lists, 1);
    m_table->rows().setRowHelp([this](std::size_t row) {
        return !m_live.isAlone() ? m_live.rows()[row].explanation()
                                 : m_live.tensors()[row].problem.value_or(Problem()).text();
    });

    connect(m_filter, &QLineEdit::textChanged, this, &PairList::applyFilter);
    connect(m_status, &QComboBox::activated, this, &PairList::applyFilter);
    connect(m_asTable, &QToolButton::clicked, this, &PairList::setShowsTable);
    connect(&m_table->rows(), &TableModel::arranged, this, &PairList::followFilter);
    connect(m_table, &TableView::rowChosen, this, [this](std::size_t row) { takeChoice(row, {}); });
    connect(m_tree, &ModuleView::rowChosen, this, &PairList::takeChoice);
    connect(m_table, &TableView::rowActivated, this, &PairList::rowActivated);
    connect(m_tree, &ModuleView::rowActivated, this, &PairList::rowActivated);
    connect(&live, &LiveComparison::aboutToReplace, this, &PairList::rememberSelection);
    connect(&live, &LiveComparison::replaced, this, &PairList::showRows);
    connect(&live, &LiveComparison::rowsChanged, this, &PairList::followRows);
    showRows();
}

void PairList::setShowsTable(bool shows) {
    m_asTable->setChecked(shows);
    if (shows != showsTable())
        emit tableShown(shows);
    m_lists->setCurrentIndex(shows ? 1 : 0);
    if (!shows && selected())
        m_tree->reveal(*selected());
}

void PairList::takeChoice(std::size_t row, std::optional<std::uint32_t> part) {
    keepSelection();
    if (!showsTable() && selected() == row && m_part == part)
        return;
    m_live.hurry(row);
    m_part = part;
    if (selected() != row)
        m_table->setCurrentRow(row);
    emit selectionChanged();
}

void PairList::rememberSelection() {
    m_remembered = selected() ? std::optional(m_live.rows()[*selected()]) : std::nullopt;
    // A row picked from one dump alone is no reason to pass over the first failure once there are two.
    m_followsFirstFailure = m_live.isAlone() || !m_remembered;
}

void PairList::showRows() {
    const bool wasAlone = m_status->count() == 2;
    if (m_status->count() == 0 || wasAlone != m_live.isAlone()) {
        m_status->clear();
        m_status->addItems(m_live.isAlone() ? QStringList{tr("All"), tr("NaN or Inf")}
                                            : QStringList{tr("All"), tr("Failed"), tr("Passed"), tr("Unmatched")});
    }
    m_tree->showRows();
    m_table->rows().setRowsChange(true); // so that the rows are there at once
    m_table->setTable(m_live.table(), filter());
    m_table->rows().setRowsChange(m_live.isMeasuring());

    const std::vector<PairRow>& rows = m_live.rows();
    const auto likeness = [this](const PairRow& row) {
        const bool sameName = m_remembered && (row.name == m_remembered->name || row.name == m_remembered->targetName);
        return sameName ? 1 + (row.step == m_remembered->step ? 2 : 0) + (row.rank == m_remembered->rank ? 1 : 0) : 0;
    };
    const auto best = std::ranges::max_element(rows, {}, likeness);
    m_followsFirstFailure = m_followsFirstFailure || best == rows.end() || likeness(*best) == 0;
    setSelected(best == rows.end() ? std::nullopt : std::optional<std::size_t>(best - rows.begin()));
}

void PairList::followRows() {
    // Rows keep their places while figures arrive, so that nothing moves under the pointer.
    const bool dependsOnFigures =
        m_table->horizontalHeader()->sortIndicatorSection() > 1 || m_status->currentIndex() != Any;
    m_table->rows().setRowsChange(m_live.isMeasuring());
    m_table->updateTable(m_live.table(), filter(), (dependsOnFigures || m_live.hasManyRows()) && !m_live.isMeasuring());
    m_tree->showFigures();
    showCount();
    const std::vector<PairRow>& rows = m_live.rows();
    std::optional<std::size_t> wanted = m_followsFirstFailure ? m_live.origin() : std::nullopt;
    for (std::size_t row = 0; m_followsFirstFailure && !wanted && row < rows.size(); ++row) {
        const bool known = m_live.isAlone() ? m_live.tensors()[row].stats || m_live.tensors()[row].problem
                                            : rows[row].status != Status::Pending;
        if (!known)
            break;
        if (m_live.isAlone() ? m_live.roster().isBad(row) : rows[row].diverges())
            wanted = row;
    }
    if (m_followsFirstFailure && !wanted && !m_live.isMeasuring() && !m_live.isAlone() && m_live.anatomy()->isLarge())
        wanted = m_live.anatomy()->tree.worstRows(m_live.roster()).front();
    if (wanted && !m_live.isMeasuring())
        keepSelection();
    if (wanted && selected() != wanted)
        setSelected(wanted);
}

TableModel::Filter PairList::filter() const {
    return [roster = m_live.roster(), matches = NameFilter(m_filter->text()),
            wanted = m_status->currentIndex()](std::size_t row) {
        const PairRow& own = roster.rows()[row];
        const bool hasStatus = wanted == Failed   ? roster.isBad(row)
                               : wanted == Passed ? own.status == Status::Passed
                                                  : wanted != Unmatched || own.isUnmatched();
        return hasStatus && matches(own.name);
    };
}

void PairList::applyFilter() {
    m_table->rows().setFilter(filter());
}

void PairList::followFilter() {
    const std::vector<std::size_t>& listed = m_table->rows().shownRows();
    std::vector<bool> kept(listed.size() == m_live.rows().size() ? 0 : m_live.rows().size());
    for (const std::size_t row : kept.empty() ? std::span<const std::size_t>() : std::span(listed))
        kept[row] = true;
    m_tree->keepRows(kept);
    showCount();
    if (std::exchange(m_kept, kept) == kept)
        return;
    if (selected() && !showsTable())
        m_tree->reveal(*selected());
    emit keptChanged();
}

void PairList::showCount() {
    const Roster roster = m_live.roster();
    Index failures = 0;
    for (std::size_t row = 0; row < roster.rows().size(); ++row)
        failures += roster.isBad(row) ? 1 : 0;
    const QString total =
        tr("%1 of %2").arg(groupedNumber(m_table->rows().rowCount()), groupedNumber(std::ssize(roster.rows())));
    m_count->setText(total + ", " +
                     (m_live.isAlone() ? tr("%1 with NaN or Inf") : tr("%1 failed")).arg(groupedNumber(failures)) +
                     (m_live.isMeasuring() ? tr(" so far") : QString()));
}

void PairList::select(std::size_t row) {
    keepSelection();
    setSelected(row);
}

void PairList::setSelected(std::optional<std::size_t> row) {
    m_part.reset();
    m_table->setCurrentRow(row);
    if (row)
        m_live.hurry(*row);
    if (row && !showsTable())
        m_tree->reveal(*row);
    emit selectionChanged();
}

bool PairList::selectFailure(int direction) {
    const std::optional<std::size_t> next =
        m_table->nextRow(direction, [this](std::size_t row) { return m_live.roster().isBad(row); });
    if (next)
        select(*next);
    return next.has_value();
}

void PairList::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

} // namespace ts::gui
