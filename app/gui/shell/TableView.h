#pragma once

#include "app/gui/shell/FrozenColumns.h"
#include "app/gui/shell/TableModel.h"

#include <QTableView>

namespace ts::gui {

/// A sortable table whose columns are chosen from its header's menu, and remembered with their widths.
class TableView : public QTableView {
    Q_OBJECT

public:
    explicit TableView(QWidget* parent = nullptr);

    TableModel& rows() { return m_model; }
    const TableModel& rows() const { return m_model; }
    /// Puts the row's number before the table's columns. Their layout is remembered under the table's name.
    void setTable(Table table, TableModel::Filter keeps);
    /// The same rows and columns with other values.
    void updateTable(Table table, TableModel::Filter keeps, bool rearrange = true);
    /// Shown while the table has no rows at all.
    void setEmptyText(const QString& text) { m_emptyText = text; }
    /// In heights of a line, for the tables set from now on.
    void setWidestColumn(double lines) { m_widest = lines; }
    /// For a narrow view: the first column after the number takes the width that whole columns after it leave over,
    /// which is this many heights of a line or more if there is room.
    void stretchNames(double lines) { m_leastNames = lines; }
    /// Keeps the number and each table's frozen columns in view.
    void freezeColumns();

    /// The current row stays current through sorting and filtering, even while it is not shown.
    std::optional<std::size_t> currentRow() const { return m_current; }
    void setCurrentRow(std::optional<std::size_t> row);
    /// The next wanted row that is shown, down (1) or up (-1) from the current one and going round.
    std::optional<std::size_t> nextRow(int direction, const TableModel::Filter& wanted) const;

    /// The selected lines with their headings, at full precision.
    QString selectedText() const;
    void saveLayout() const;
    void resetLayout();

signals:
    /// The user has moved to another row.
    void rowChosen(std::size_t row);
    void rowActivated(std::size_t row);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void paintEvent(QPaintEvent* event) override;
    void updateGeometries() override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void layOutColumns();
    void fitNames();
    void showCurrent();
    void showColumnMenu(QPoint at);
    QString settingsKey() const;

    TableModel m_model;
    FrozenColumns* m_frozen = nullptr;
    QString m_emptyText;
    std::optional<std::size_t> m_current;
    double m_widest = 11;
    double m_leastNames = 0;
    bool m_quiet = false;
    /// What the user has changed, by column key: a width, or 0 for hidden, or -1 for shown.
    QVariantMap m_choices;
};

} // namespace ts::gui
