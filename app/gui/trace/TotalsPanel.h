#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Page.h"
#include "app/gui/shell/TableView.h"
#include "app/gui/trace/Listing.h"
#include "core/investigation/TraceSides.h"

#include <set>

namespace ts::gui {

/// The left column of the Trace page: a choice of table, a filter, and the table or tree.
class TotalsPanel : public QWidget {
    Q_OBJECT
public:
    explicit TotalsPanel(JobBoard& jobs);

    ListKind kind() const { return static_cast<ListKind>(m_kind->currentData().toInt()); }
    /// Offers the tables that a side can fill, and chooses the best unless the user has chosen.
    void offerFor(const std::vector<TraceSide>& sides);
    /// As if the user had, but without a signal.
    void choose(ListKind list);
    /// `scope` says what is counted; a `removable` one has a button to remove it.
    void setListing(TraceListingPtr listing, const QString& scope = {}, bool removable = false);
    const TraceListingPtr& listing() const { return m_listing; }
    QComboBox& chooser() { return *m_kind; }
    TableView& table() { return *m_table; }
    /// The rows that pass the filter, in the order shown and with closed branches too; then the other tables.
    Export exported() const;
    void focusFilter();

signals:
    void kindChosen();
    void scopeRemoved();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    Table shownTable() const;
    TableModel::Filter nameFilter() const;
    TableModel::Filter filter() const;
    void toggle(std::size_t row);

    QComboBox* m_kind;
    QLineEdit* m_filter = filterBox("traceFilter");
    ElidedLabel* m_scope = new ElidedLabel("traceScope");
    QToolButton* m_remove;
    TableView* m_table = new TableView;
    std::optional<ListKind> m_chosen;
    TraceListingPtr m_listing;
    /// The branches that are not open or closed as they started.
    std::set<std::size_t> m_toggled;
};

} // namespace ts::gui
