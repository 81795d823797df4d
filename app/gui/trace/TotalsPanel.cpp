#include "app/gui/trace/TotalsPanel.h"

#include "app/gui/traceplots/SliceLook.h"

#include <QKeyEvent>

namespace ts::gui {
namespace {

using namespace traces;

/// Which branches of a tree are open.
struct Folding {
    TraceListingPtr listing;
    std::set<std::size_t> toggled;

    const std::vector<LayerRow>& rows() const { return listing->tree()->rows; }
    bool isBranch(std::size_t row) const {
        return rows()[row].depth < listing->request.limits.depth && row + 1 < rows().size() &&
               rows()[row + 1].parent == row;
    }
    /// The summary starts open down to the innermost modules, and the calls at their roots.
    bool startsOpen(std::size_t row) const {
        if (listing->request.kind == ListKind::Calls)
            return rows()[row].depth == 0;
        for (std::size_t below = row + 1; below < rows().size() && rows()[below].parent == row; ++below)
            if (!rows()[below].isKernel)
                return true;
        return false;
    }
    bool isOpen(std::size_t row) const { return startsOpen(row) != toggled.contains(row); }
    bool isShown(std::size_t row) const {
        if (rows()[row].depth > listing->request.limits.depth)
            return false;
        for (std::uint32_t above = rows()[row].parent; above != none; above = rows()[above].parent)
            if (!isOpen(above))
                return false;
        return true;
    }
    std::string lead(std::size_t row) const {
        return std::string(2 * std::size_t{std::min(rows()[row].depth, 40U)}, ' ') + (!isBranch(row) ? "   "
                                                                                      : isOpen(row)  ? "▾ "
                                                                                                     : "▸ ");
    }
};

/// The column is narrow, so the name and the telling times go first.
void putInFront(Table& table, bool isOnGpu) {
    const std::string time = isOnGpu ? "cuda_time_us" : "cpu_time_us";
    const std::vector<std::string> keys{"name",
                                        "delta.self_" + time,
                                        "baseline.self_" + time,
                                        "target.self_" + time,
                                        "self_" + time,
                                        "delta." + time,
                                        "baseline." + time,
                                        "target." + time,
                                        time,
                                        isOnGpu ? "pct_cuda_time" : "",
                                        "invocations"};
    std::ranges::stable_sort(table.columns, {},
                             [&](const Column& column) { return std::ranges::find(keys, column.key) - keys.begin(); });
}

} // namespace

TotalsPanel::TotalsPanel(JobBoard& jobs)
    : m_kind(comboBox("traceTable", {}, tr("What the time is totalled by"))),
      m_remove(toolButton("removeScope", tr("Show all"), tr("Count the whole trace again (Esc)"))) {
    usePaper(this);
    m_kind->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_table->setObjectName("traceTotals");
    m_table->rows().arrangeInBackground(jobs);
    m_table->installEventFilter(this);
    m_table->viewport()->installEventFilter(this);
    m_scope->setMinimumHeight(m_remove->sizeHint().height());
    m_scope->setWraps();
    m_remove->hide();
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_kind, m_filter}, {8, 6, 8, 2}));
    QHBoxLayout* scope = row({m_scope, m_remove}, {8, 0, 8, 2});
    scope->setStretch(0, 1);
    layout->addLayout(scope);
    layout->addWidget(m_table, 1);

    connect(m_kind, &QComboBox::activated, this, [this] {
        m_chosen = kind();
        emit kindChosen();
    });
    connect(m_filter, &QLineEdit::textChanged, this, [this] { m_table->rows().setFilter(filter()); });
    connect(m_remove, &QToolButton::clicked, this, &TotalsPanel::scopeRemoved);
    connect(m_table, &TableView::rowActivated, this, &TotalsPanel::toggle);
}

void TotalsPanel::offerFor(const std::vector<TraceSide>& sides) {
    const auto anyHas = [&](auto part) {
        return std::ranges::any_of(sides, [&](const TraceSide& side) {
            return side.profile->trace && !std::invoke(part, *side.profile->trace).empty();
        });
    };
    const bool hasEvents =
        std::ranges::any_of(sides, [](const TraceSide& side) { return side.profile->trace != nullptr; });
    m_kind->clear();
    const auto offer = [this](ListKind list, const QString& title, bool isOffered) {
        if (isOffered)
            m_kind->addItem(title, static_cast<int>(list));
    };
    for (const ListKind list : {ListKind::Modules, ListKind::Calls, ListKind::Ops, ListKind::Kernels})
        offer(list, shown(traceTableTitles[static_cast<std::size_t>(list)]), hasEvents || list >= ListKind::Calls);
    offer(ListKind::Gpus, tr("GPUs"), anyHas(&Trace::work));
    offer(ListKind::Steps, tr("Steps"), anyHas(&Trace::steps));
    offer(ListKind::Memory, tr("Memory"), anyHas(&Trace::memory));
    offer(ListKind::Counters, tr("Counters"), anyHas(&Trace::counters));
    const TableKind best = usualTable(*sides.front().profile, sides.size() > 1);
    const int chosen = m_chosen ? m_kind->findData(static_cast<int>(*m_chosen)) : -1;
    m_kind->setCurrentIndex(chosen >= 0 ? chosen : m_kind->findData(static_cast<int>(best)));
}

void TotalsPanel::choose(ListKind list) {
    m_chosen = list;
    if (const int index = m_kind->findData(static_cast<int>(list)); index >= 0)
        m_kind->setCurrentIndex(index);
}

Table TotalsPanel::shownTable() const {
    Table table = m_listing->table;
    table.name.insert(0, m_listing->breakdown.studies.size() > 1 ? "changed " : "");
    if (m_listing->request.kind > ListKind::Modules)
        return table;
    putInFront(table, m_listing->shares.isOnGpu);
    Column& name = table.columns.front();
    name.typicalText = std::string(40, 'x');
    name.caption = [cell = name.cell, folding = Folding{m_listing, m_toggled}](std::size_t row) {
        return (folding.listing->tree() ? folding.lead(row) : "") +
               narrowName(shown(briefName(exactText(cell(row))))).toStdString();
    };
    if (m_listing->tree())
        table.parentOf = [listing = m_listing](std::size_t row) {
            const std::uint32_t parent = listing->tree()->rows[row].parent;
            return parent == none ? std::nullopt : std::optional<std::size_t>(parent);
        };
    return table;
}

TableModel::Filter TotalsPanel::nameFilter() const {
    if (!m_listing || m_filter->text().isEmpty())
        return {};
    const std::vector<Column>& columns = m_listing->table.columns;
    const auto name = std::ranges::find(columns, "name", &Column::key);
    return [cell = (name == columns.end() ? columns.front() : *name).cell,
            matches = NameFilter(m_filter->text())](std::size_t row) { return matches(exactText(cell(row))); };
}

TableModel::Filter TotalsPanel::filter() const {
    if (!m_listing || !m_listing->tree() || !m_filter->text().isEmpty())
        return nameFilter();
    return std::bind_front(&Folding::isShown, Folding{m_listing, m_toggled});
}

void TotalsPanel::setListing(TraceListingPtr listing, const QString& scope, bool removable) {
    m_listing = std::move(listing);
    m_toggled.clear();
    m_scope->setText(scope, removable ? &Ink::accent : &Ink::faint);
    m_remove->setVisible(removable);
    if (!m_listing) {
        m_table->setEmptyText({});
        return m_table->setTable({}, {});
    }
    const ListKind list = m_listing->request.kind;
    m_table->setEmptyText(removable ? tr("Nothing of this kind starts here")
                          : list == ListKind::Modules || list == ListKind::Calls
                              ? tr("The trace has no module events.\nProfile with with_stack=True.")
                              : tr("The trace has none"));
    m_table->stretchNames(list > ListKind::Modules ? 0 : 14);
    m_table->setTable(shownTable(), filter());
    m_table->rows().setRowHelp([shownListing = m_listing](std::size_t row) {
        return shownListing->tree() ? shownListing->tree()->parentPath(row) : std::string();
    });
}

void TotalsPanel::toggle(std::size_t row) {
    if (!m_listing->tree() || !Folding{m_listing}.isBranch(row))
        return;
    if (!m_toggled.insert(row).second)
        m_toggled.erase(row);
    m_table->updateTable(shownTable(), filter(), false);
    m_table->rows().setFilter(filter());
}

bool TotalsPanel::eventFilter(QObject* watched, QEvent* event) {
    if (!m_listing || !m_listing->tree())
        return false;
    if (watched == m_table && event->type() == QEvent::KeyPress && m_table->currentRow()) {
        const int key = static_cast<QKeyEvent*>(event)->key();
        const std::size_t current = *m_table->currentRow();
        if (const Folding folding{m_listing, m_toggled};
            folding.isBranch(current) && key == (folding.isOpen(current) ? Qt::Key_Left : Qt::Key_Right)) {
            toggle(current);
            return true;
        }
    } else if (watched != m_table &&
               (event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick)) {
        const QPoint at = static_cast<QMouseEvent*>(event)->pos();
        const QModelIndex index = m_table->indexAt(at);
        if (index.column() != 1)
            return false;
        const std::size_t pressed = m_table->rows().shownRows()[index.row()];
        if (const Folding folding{m_listing, m_toggled};
            folding.isBranch(pressed) &&
            at.x() < m_table->visualRect(index).left() + 4 +
                         fontMetrics().horizontalAdvance(QString::fromStdString(folding.lead(pressed)))) {
            toggle(pressed);
            return true;
        }
    }
    return false;
}

Export TotalsPanel::exported() const {
    Export content{.tables = {m_listing->table}, .totalRows = m_listing->table.rows.size()};
    content.tables.front().rows = m_table->rows().sortedRows();
    if (const Layers* tree = m_listing->tree())
        std::erase_if(content.tables.front().rows,
                      [&](std::size_t row) { return tree->rows[row].depth > m_listing->request.limits.depth; });
    if (const TableModel::Filter keeps = nameFilter())
        std::erase_if(content.tables.front().rows, std::not_fn(keeps));
    for (Table& other : m_listing->breakdown.sheets())
        if (other.name != m_listing->table.name && !other.rows.empty())
            content.tables.push_back(std::move(other));
    content.extraTables = content.tables.size() - 1;
    return content;
}

void TotalsPanel::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

} // namespace ts::gui
