#pragma once

#include "app/gui/compare/LiveComparison.h"
#include "app/gui/compare/ModuleView.h"
#include "app/gui/shell/Controls.h"
#include "app/gui/shell/TableView.h"

#include <QStackedWidget>

namespace ts::gui {

/// The left column of the Compare page: the filter, the tree or the table, and which row is selected.
class PairList : public QWidget {
    Q_OBJECT

public:
    explicit PairList(LiveComparison& live);

    TableView& table() { return *m_table; }
    const TableView& table() const { return *m_table; }
    std::optional<std::size_t> selected() const { return m_table->currentRow(); }
    /// The tree's node for a stored part of that row's weight, if one is selected.
    const std::optional<std::uint32_t>& selectedPart() const { return m_part; }
    void select(std::size_t row);
    /// Until this is called, or the user selects a row, the selection moves to the first failure, and then to the
    /// origin, as each becomes known.
    void keepSelection() { m_followsFirstFailure = false; }
    bool movesByItself() const { return m_followsFirstFailure; }
    /// Selects the next failing row that is shown, going round; false if there is none.
    bool selectFailure(int direction);
    QString filterText() const { return m_filter->text(); }
    void setFilterText(const QString& text) { m_filter->setText(text); }
    void focusFilter();
    /// Which rows pass the filter; empty if all do.
    const std::vector<bool>& kept() const { return m_kept; }
    bool showsTable() const { return m_lists->currentWidget() == m_table; }
    void setShowsTable(bool shows);

signals:
    void selectionChanged();
    void keptChanged();
    void tableShown(bool isShown);
    /// By Enter or a double click.
    void rowActivated();

private:
    void rememberSelection();
    void showRows();
    void followRows();
    TableModel::Filter filter() const;
    void applyFilter();
    void followFilter();
    void showCount();
    void takeChoice(std::size_t row, std::optional<std::uint32_t> part);
    void setSelected(std::optional<std::size_t> row);

    LiveComparison& m_live;
    QLineEdit* m_filter = filterBox("filter");
    QComboBox* m_status;
    ElidedLabel* m_count = new ElidedLabel("rowCount");
    QToolButton* m_asTable =
        toolButton("showTable", tr("Table"), tr("List every pair in a table that sorts, in place of the tree"));
    QStackedWidget* m_lists = new QStackedWidget;
    ModuleView* m_tree = new ModuleView(m_live);
    TableView* m_table = new TableView;
    std::vector<bool> m_kept;
    std::optional<std::uint32_t> m_part;
    bool m_followsFirstFailure = true;
    std::optional<PairRow> m_remembered;
};

} // namespace ts::gui
