#pragma once

#include "core/report/Table.h"

#include <QAbstractTableModel>

namespace ts::gui {

/// Shows a Table, sorted and filtered. A "row" is an index into the table's data; a "line" is a row of the model.
class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// The cell's Tone, as an int.
    static constexpr int toneRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    /// The sort and the filter stay.
    void setTable(Table table);
    const Table& table() const { return m_table; }
    void setFilter(std::function<bool(std::size_t row)> keeps);
    /// Extra text for a cell's tooltip.
    void setRowHelp(std::function<std::string(std::size_t row)> help) { m_rowHelp = std::move(help); }
    /// The rows' values have changed. With `rearrange`, they are also sorted and filtered anew.
    void refresh(bool rearrange);

    /// The rows that are shown, in order.
    const std::vector<std::size_t>& shownRows() const { return m_shown; }
    std::optional<int> lineOf(std::size_t row) const;
    std::optional<int> columnOf(std::string_view key) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    void arrange(bool sorts);

    Table m_table;
    std::vector<std::size_t> m_sorted;
    std::vector<std::size_t> m_shown;
    std::string m_sortKey;
    bool m_descending = false;
    std::function<bool(std::size_t)> m_keeps;
    std::function<std::string(std::size_t)> m_rowHelp;
};

} // namespace ts::gui
