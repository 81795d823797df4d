#include "app/gui/shell/TableModel.h"

#include "app/gui/plots/Ink.h"

#include <algorithm>

namespace ts::gui {

void TableModel::setTable(Table table) {
    beginResetModel();
    m_table = std::move(table);
    arrange(true);
    endResetModel();
}

void TableModel::setFilter(std::function<bool(std::size_t)> keeps) {
    beginResetModel();
    m_keeps = std::move(keeps);
    arrange(false);
    endResetModel();
}

void TableModel::sort(int column, Qt::SortOrder order) {
    m_sortKey = column >= 0 && column < columnCount() ? m_table.columns[column].key : "";
    m_descending = order == Qt::DescendingOrder;
    refresh(true);
}

void TableModel::refresh(bool rearrange) {
    if (rearrange) {
        beginResetModel();
        arrange(true);
        endResetModel();
    } else if (rowCount() > 0 && columnCount() > 0) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    }
}

void TableModel::arrange(bool sorts) {
    if (sorts) {
        m_sorted = m_table.rows;
        if (const std::optional<int> column = columnOf(m_sortKey))
            sortRows(m_sorted, m_table.columns[*column], m_descending);
    }
    m_shown = m_sorted;
    if (m_keeps)
        std::erase_if(m_shown, [this](std::size_t row) { return !m_keeps(row); });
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
