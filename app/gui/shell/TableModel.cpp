#include "app/gui/shell/TableModel.h"

#include "app/gui/plots/Ink.h"

#include <algorithm>

namespace ts::gui {

void TableModel::setTable(Table table, Filter keeps) {
    beginResetModel();
    m_table = std::move(table);
    m_shown.clear();
    endResetModel();
    m_sorted.reset();
    setFilter(std::move(keeps));
}

void TableModel::updateTable(Table table, Filter keeps, bool rearrange) {
    m_table = std::move(table);
    m_keeps = std::move(keeps);
    refresh(rearrange);
}

void TableModel::setFilter(Filter keeps) {
    m_keeps = std::move(keeps);
    arrange();
}

void TableModel::sort(int column, Qt::SortOrder order) {
    m_sortKey = column >= 0 && column < columnCount() ? m_table.columns[column].key : "";
    m_descending = order == Qt::DescendingOrder;
    m_sorted.reset();
    arrange();
}

void TableModel::refresh(bool rearrange) {
    if (rowCount() > 0 && columnCount() > 0)
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    if (rearrange) {
        m_sorted.reset();
        arrange();
    }
}

void TableModel::arrange() {
    constexpr std::size_t longTable = 10'000;
    using Order = std::pair<std::shared_ptr<const Rows>, Rows>;
    // Many rows that still change could only be sorted on this thread, so they wait for the next arrangement.
    const bool waits = m_rowsChange && m_table.rows.size() > longTable;
    const std::optional<int> sortColumn = waits ? std::nullopt : columnOf(m_sortKey);
    const auto work = [known = m_sorted, rows = m_sorted ? nullptr : std::make_shared<Rows>(m_table.rows),
                       column = sortColumn ? m_table.columns[*sortColumn] : Column(), descending = m_descending,
                       keeps = m_keeps, owner = m_table.owner, parentOf = m_table.parentOf](const Control& control) {
        if (rows && column.cell && (column.key != "#" || descending || !std::ranges::is_sorted(*rows)))
            sortRows(*rows, column, descending, control);
        if (rows && parentOf)
            nestRows(*rows, parentOf);
        Order order{known ? known : rows, {}};
        for (const std::size_t row : *order.first) {
            control.check();
            if (!keeps || keeps(row))
                order.second.push_back(row);
        }
        return order;
    };
    const auto deliver = [this](Order order) {
        m_sorted = std::move(order.first);
        if (order.second != m_shown) {
            beginResetModel();
            m_shown = std::move(order.second);
            endResetModel();
        }
        emit arranged();
    };
    if (m_job)
        m_job->stop();
    m_job && !m_rowsChange && m_table.rows.size() > longTable ? m_job->start(tr("Sorting and filtering"), work, deliver)
                                                              : deliver(work({}));
}

std::optional<int> TableModel::lineOf(std::size_t row) const {
    const auto found = std::ranges::find(m_shown, row);
    return found == m_shown.end() ? std::nullopt : std::optional(static_cast<int>(found - m_shown.begin()));
}

std::optional<int> TableModel::columnOf(std::string_view key) const {
    const auto found = std::ranges::find(m_table.columns, key, &Column::key);
    return found == m_table.columns.end() ? std::nullopt
                                          : std::optional(static_cast<int>(found - m_table.columns.begin()));
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_shown.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_table.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Column& column = m_table.columns[index.column()];
    const std::size_t row = m_shown[index.row()];
    switch (role) {
    case Qt::DisplayRole:
        return QString::fromStdString(column.caption ? column.caption(row)
                                                     : displayText(column.cell(row), column.look));
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignVCenter | (column.look == Look::Text ? Qt::AlignLeft : Qt::AlignRight));
    case toneRole: return static_cast<int>(column.cell(row).tone);
    case Qt::ToolTipRole: {
        const QString help = m_rowHelp ? shown(m_rowHelp(row)) : QString();
        return plainToolTip((shown(exactText(column.cell(row))) + '\n' + help).trimmed());
    }
    default: return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Column& column = m_table.columns[section];
    switch (role) {
    case Qt::DisplayRole: return shown(column.title);
    case Qt::ToolTipRole: return plainToolTip(shown(column.help));
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignVCenter | (column.look == Look::Text ? Qt::AlignLeft : Qt::AlignRight));
    // The first click brings the worst to the top.
    case Qt::InitialSortOrderRole:
        return column.look == Look::Text || column.lowIsWorse || column.key == "#" ? Qt::AscendingOrder
                                                                                   : Qt::DescendingOrder;
    default: return {};
    }
}

} // namespace ts::gui
