#pragma once

#include "app/gui/compare/LiveComparison.h"
#include "app/gui/plots/ErrorStrip.h"
#include "app/gui/shell/Controls.h"
#include "app/gui/shell/TableView.h"

namespace ts::gui {

/// The left column of the Compare page: the filter, the error strip and the table, and which row is selected.
class PairList : public QWidget {
    Q_OBJECT

public:
    explicit PairList(LiveComparison& live);

    TableView& table() { return *m_table; }
    const TableView& table() const { return *m_table; }
    std::optional<std::size_t> selected() const { return m_table->currentRow(); }
    void select(std::size_t row);
    /// Until this is called, or the user selects a row, the selection moves to the first failure, and then to the
    /// origin, as each becomes known.
    void keepSelection() { m_followsFirstFailure = false; }
    /// Selects the next failing row that is shown, going round; false if there is none.
    bool selectFailure(int direction);
    QString filterText() const { return m_filter->text(); }
    void setFilterText(const QString& text) { m_filter->setText(text); }
    void focusFilter();
    void askForTolerance();

signals:
    void selectionChanged();

private:
    void rememberSelection();
    void showRows();
    void followRows();
    TableModel::Filter filter() const;
    void applyFilter();
    void showStrip();
    void setSelected(std::optional<std::size_t> row);
    bool hasStatus(std::size_t row, int wanted) const;

    LiveComparison& m_live;
    QLineEdit* m_filter = filterBox("filter");
    QComboBox* m_status;
    QComboBox* m_metric;
    ElidedLabel* m_count = new ElidedLabel("rowCount");
    ErrorStrip* m_strip = new ErrorStrip;
    TableView* m_table = new TableView;
    bool m_followsFirstFailure = true;
    std::optional<PairRow> m_remembered;
};

} // namespace ts::gui
