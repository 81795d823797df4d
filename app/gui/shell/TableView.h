#pragma once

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
    void setTable(Table table);

    /// The current row stays current through sorting and filtering, even while it is not shown.
    std::optional<std::size_t> currentRow() const { return m_current; }
    void setCurrentRow(std::optional<std::size_t> row);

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

private:
    void layOutColumns();
    void showCurrent();
    void showColumnMenu(QPoint at);
    QString settingsKey() const;

    TableModel m_model;
    std::optional<std::size_t> m_current;
    bool m_quiet = false;
    /// What the user has changed, by column key: a width, or 0 for hidden, or -1 for shown.
    QVariantMap m_choices;
};

} // namespace ts::gui
