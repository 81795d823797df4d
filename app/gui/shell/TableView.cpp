#include "app/gui/shell/TableView.h"

#include "app/gui/plots/Ink.h"
#include "core/tables/TextTable.h"

#include <QGuiApplication>
#include <QHeaderView>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSettings>
#include <QStyledItemDelegate>

namespace ts::gui {
namespace {

constexpr std::size_t sampledRows = 200;

class ToneDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->state &= ~QStyle::State_HasFocus;
        const Ink ink(option->palette);
        const auto tone = static_cast<Tone>(index.data(TableModel::toneRole).toInt());
        if (tone != Tone::Plain)
            option->palette.setColor(QPalette::Text, ink.*penOf(tone));
        option->font.setBold(tone == Tone::Bad);
    }
};

/// Rows spread evenly over a table.
std::vector<std::size_t> sampleOf(const std::vector<std::size_t>& rows) {
    std::vector<std::size_t> sample;
    for (std::size_t i = 0; i < rows.size(); i += 1 + rows.size() / sampledRows)
        sample.push_back(rows[i]);
    return sample;
}

void applyStyle(QTableView& view) {
    view.setSelectionBehavior(QTableView::SelectRows);
    view.setTextElideMode(Qt::ElideMiddle);
    view.setHorizontalScrollMode(QTableView::ScrollPerPixel);
    view.setTabKeyNavigation(false);
    view.setWordWrap(false);
    view.setShowGrid(false);
    view.setAlternatingRowColors(true);
    view.setFrameShape(QFrame::NoFrame);
    view.verticalHeader()->hide();
    view.verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    view.verticalHeader()->setMinimumSectionSize(1);
    view.verticalHeader()->setDefaultSectionSize(view.fontMetrics().height() + 6);
    view.horizontalHeader()->setHighlightSections(false);
    view.horizontalHeader()->setMinimumSectionSize(view.fontMetrics().height());
}

Table numbered(Table table) {
    const auto number = [](std::size_t row) { return Cell(static_cast<std::int64_t>(row)); };
    table.columns.insert(table.columns.begin(), {"#", "#", "The place in execution order", Look::Count, number, true});
    return table;
}

} // namespace

TableView::TableView(QWidget* parent) : QTableView(parent) {
    setModel(&m_model);
    setItemDelegate(new ToneDelegate(this));
    applyStyle(*this);
    QHeaderView* header = horizontalHeader();
    header->setSortIndicator(0, Qt::AscendingOrder);
    header->setContextMenuPolicy(Qt::CustomContextMenu);
    setSortingEnabled(true);

    connect(header, &QWidget::customContextMenuRequested, this, &TableView::showColumnMenu);
    connect(header, &QHeaderView::sectionResized, this, [this](int column, int, int width) {
        if (!m_quiet && width > 0 && column < m_model.columnCount())
            m_choices[QString::fromStdString(m_model.table().columns[column].key)] = width;
    });
    connect(&m_model, &QAbstractItemModel::modelReset, this, &TableView::showCurrent);
    connect(&m_model, &TableModel::arranged, viewport(), qOverload<>(&QWidget::update));
    connect(this, &QAbstractItemView::activated, this,
            [this](const QModelIndex& index) { emit rowActivated(m_model.shownRows()[index.row()]); });
}

void TableView::freezeColumns() {
    m_frozen = new FrozenColumns(*this);
    m_widest = 14;
    applyStyle(*m_frozen);
}

void TableView::updateGeometries() {
    QTableView::updateGeometries();
    if (m_frozen)
        m_frozen->follow();
}

void TableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitNames();
}

void TableView::fitNames() {
    if (m_leastNames == 0 || m_model.columnCount() < 2 || m_model.table().columns[1].look != Look::Text ||
        m_choices.value(QString::fromStdString(m_model.table().columns[1].key)).toInt() > 0)
        return;
    const int all = viewport()->width() - columnWidth(0);
    int room = all;
    for (int at = 2; at < m_model.columnCount(); ++at) {
        if (room < all && room - columnWidth(at) < m_leastNames * fontMetrics().height())
            break;
        room -= columnWidth(at);
    }
    const QScopedValueRollback quiet(m_quiet, true);
    setColumnWidth(1, std::max(room, fontMetrics().height() * 6));
}

void TableView::updateTable(Table table, TableModel::Filter keeps, bool rearrange) {
    m_model.updateTable(numbered(std::move(table)), std::move(keeps), rearrange);
}

void TableView::setTable(Table table, TableModel::Filter keeps) {
    table = numbered(std::move(table));
    const bool sameKind = table.name == m_model.table().name && table.columns.size() == m_model.table().columns.size();
    const QScopedValueRollback quiet(m_quiet, true);
    if (!sameKind)
        saveLayout();
    m_current.reset();
    m_model.setTable(std::move(table), std::move(keeps));
    if (!sameKind) {
        m_choices = QSettings().value(settingsKey()).toMap();
        sortByColumn(0, Qt::AscendingOrder);
    }
    layOutColumns();
    if (m_frozen)
        m_frozen->setCount(static_cast<int>(m_model.table().frozenColumns) + 1);
}

void TableView::layOutColumns() {
    const QScopedValueRollback quiet(m_quiet, true);
    QFont bold = font();
    bold.setBold(true);
    const QFontMetrics metrics = fontMetrics();
    std::vector<std::size_t> sample = sampleOf(m_model.table().rows);
    if (!sample.empty())
        sample.push_back(m_model.table().rows.back());
    for (int at = 0; at < m_model.columnCount(); ++at) {
        const Column& column = m_model.table().columns[at];
        if (m_choices.value(QString::fromStdString(column.key), column.brief ? -1 : 0).toInt() == 0) {
            hideColumn(at);
            continue;
        }
        // Figures that are still to come need their room too.
        const QString typical = column.look == Look::Percent ? "0.0888%"
                                : column.look == Look::Error ? "8.88e-08"
                                : column.look == Look::Ratio ? "0.8888888"
                                : column.look == Look::Value ? "-8.88888e-08"
                                                             : QString::fromStdString(column.typicalText);
        int width = std::max(metrics.horizontalAdvance(shown(column.title)) + metrics.height() / 2,
                             QFontMetrics(bold).horizontalAdvance(typical));
        bool used = false;
        for (const std::size_t row : sample) {
            const Cell cell = column.cell(row);
            used = used || !cell.isEmpty();
            if (!column.caption)
                width =
                    std::max(width, metrics.horizontalAdvance(QString::fromStdString(displayText(cell, column.look))));
        }
        const int choice =
            m_choices.value(QString::fromStdString(column.key), column.brief && (used || !column.mayBeUnused) ? -1 : 0)
                .toInt();
        const int widest = qRound(metrics.height() * m_widest);
        setColumnHidden(at, choice == 0);
        setColumnWidth(at, choice > 0 ? choice : std::min(width + 9, widest));
    }
    fitNames();
}

void TableView::setCurrentRow(std::optional<std::size_t> row) {
    m_current = row;
    showCurrent();
}

std::optional<std::size_t> TableView::nextRow(int direction, const TableModel::Filter& wanted) const {
    const std::vector<std::size_t>& rows = m_model.shownRows();
    const std::int64_t count = std::ssize(rows);
    const std::int64_t from = (m_current ? m_model.lineOf(*m_current) : std::nullopt).value_or(direction > 0 ? -1 : 0);
    for (std::int64_t step = 1; step <= count; ++step)
        if (const std::size_t row = rows[(from + step * direction + count) % count]; wanted(row))
            return row;
    return std::nullopt;
}

void TableView::showCurrent() {
    const QScopedValueRollback quiet(m_quiet, true);
    const std::optional<int> line = m_current ? m_model.lineOf(*m_current) : std::nullopt;
    if (!line)
        return selectionModel()->clear();
    const int scrolled = horizontalScrollBar()->value();
    const QModelIndex index = m_model.index(*line, std::max(columnAt(0), 0));
    executeDelayedItemsLayout();
    const bool inView = viewport()->rect().contains(0, rowViewportPosition(*line) + rowHeight(*line) / 2);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    scrollTo(index, inView ? EnsureVisible : PositionAtCenter);
    horizontalScrollBar()->setValue(scrolled);
}

void TableView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    // Taking the focus makes the first line current without selecting it, which is no choice of the user's.
    const bool byFocus = !previous.isValid() && current.row() == 0 && QGuiApplication::mouseButtons() == Qt::NoButton &&
                         !selectionModel()->hasSelection();
    if (m_quiet || !current.isValid() || byFocus || m_current == m_model.shownRows()[current.row()])
        return;
    m_current = m_model.shownRows()[current.row()];
    emit rowChosen(*m_current);
}

void TableView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (m_model.rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(Ink(palette()).faint);
    painter.drawText(viewport()->rect(), Qt::AlignCenter,
                     m_model.table().rows.empty() ? m_emptyText
                     : m_model.isArranging()      ? tr("Sorting…")
                                                  : tr("No row passes the filter"));
}

void TableView::showColumnMenu(QPoint at) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (int column = 2; column < m_model.columnCount(); ++column) {
        QAction* action = menu->addAction(shown(m_model.table().columns[column].title));
        action->setCheckable(true);
        action->setChecked(!isColumnHidden(column));
        connect(action, &QAction::toggled, this, [this, key = m_model.table().columns[column].key](bool wanted) {
            m_choices[QString::fromStdString(key)] = wanted ? -1 : 0;
            layOutColumns();
        });
    }
    menu->popup(horizontalHeader()->viewport()->mapToGlobal(at));
}

QString TableView::selectedText() const {
    Table part;
    for (int column = 0; column < m_model.columnCount(); ++column)
        if (!isColumnHidden(column))
            part.columns.push_back(m_model.table().columns[column]);
    std::vector<bool> selected(m_model.rowCount());
    for (const QItemSelectionRange& range : selectionModel()->selection())
        std::fill_n(selected.begin() + range.top(), range.height(), true);
    for (std::size_t line = 0; line < selected.size(); ++line)
        if (selected[line])
            part.rows.push_back(m_model.shownRows()[line]);
    return QString::fromStdString(tsvText(part));
}

QString TableView::settingsKey() const {
    return "columns/" + QString::fromStdString(m_model.table().name);
}

void TableView::saveLayout() const {
    if (!m_model.table().name.empty())
        QSettings().setValue(settingsKey(), m_choices);
}

void TableView::resetLayout() {
    m_choices.clear();
    layOutColumns();
}

} // namespace ts::gui
