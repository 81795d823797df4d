#pragma once

#include "app/gui/shell/Jobs.h"
#include "core/tables/Table.h"

#include <QAbstractTableModel>

namespace ts::gui {

/// Shows a Table, sorted and filtered. A "row" is an index into the table's data; a "line" is a row of the model.
class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// The cell's Tone, as an int.
    static constexpr int toneRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    using Filter = std::function<bool(std::size_t row)>;

    /// Sorts and filters long tables as background jobs. Tables and filters must then own all that they look at.
    void arrangeInBackground(JobBoard& jobs) { m_job.emplace(jobs); }
    /// While the rows may change, they are arranged at once.
    void setRowsChange(bool change) { m_rowsChange = change; }
    bool isArranging() const { return m_job && m_job->isRunning(); }

    /// The sort stays.
    void setTable(Table table, Filter keeps);
    /// The same rows and columns with other values, which show at once; with `rearrange`, their order follows.
    void updateTable(Table table, Filter keeps, bool rearrange);
    const Table& table() const { return m_table; }
    void setFilter(Filter keeps);
    /// Extra text for a cell's tooltip.
    void setRowHelp(std::function<std::string(std::size_t row)> help) { m_rowHelp = std::move(help); }
    /// The rows' values have changed. With `rearrange`, they are also sorted and filtered anew.
    void refresh(bool rearrange);

    /// The rows that are shown, in order.
    const std::vector<std::size_t>& shownRows() const { return m_shown; }
    /// All rows, in that order.
    const std::vector<std::size_t>& sortedRows() const { return m_sorted ? *m_sorted : m_table.rows; }
    std::optional<int> lineOf(std::size_t row) const;
    std::optional<int> columnOf(std::string_view key) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

signals:
    /// The rows have been sorted and filtered, perhaps with no change.
    void arranged();

private:
    using Rows = std::vector<std::size_t>;

    void arrange();

    Table m_table;
    /// Null if the rows must be sorted again.
    std::shared_ptr<const Rows> m_sorted;
    std::vector<std::size_t> m_shown;
    std::string m_sortKey;
    bool m_descending = false;
    bool m_rowsChange = false;
    Filter m_keeps;
    std::optional<LatestJob> m_job;
    std::function<std::string(std::size_t)> m_rowHelp;
};

} // namespace ts::gui
