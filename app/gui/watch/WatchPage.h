#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Page.h"
#include "app/gui/shell/TableView.h"
#include "app/gui/watch/LiveWatch.h"
#include "app/gui/watchplots/WatchBoard.h"

#include <QTabBar>

namespace ts::gui {

/// One watched run: where its first NaN or infinity was made, and max |x| by layer and step.
class WatchPage : public Page {
    Q_OBJECT

public:
    explicit WatchPage(Session& session);

    QString key() const override { return "watch"; }
    QString title() const override { return tr("Watch"); }
    int number() const override { return 6; }
    bool takes(SourceKind kind) const override { return kind == SourceKind::Watch; }
    SourceKind sourceKind() const override { return SourceKind::Watch; }
    QString lack() const override;
    void setCurrent(bool current) override;
    QWidget* sidePanel() override { return m_side; }
    QWidget* topPanel() override { return m_top; }
    std::optional<Export> exportTables() const override;
    Plot* mainPlot() override { return &m_board->map(); }
    void focusFilter() override;
    void saveLayout() const override { m_table->saveLayout(); }
    void resetLayout() override { m_table->resetLayout(); }
    Json state() override;
    bool restore(const Json& state) override;
    QString subject() const override;
    std::vector<Link> links() const override { return linksFromWatch(m_record.get()); }
    std::vector<Link> find(const NameFilter& matches, std::size_t most) override;
    QString caption() const override;

private:
    void layOut();
    void connectControls();
    /// Shows the run of this name, or else the first; and of the present run, its latest record.
    void showRun(const QString& name);
    void followSources();
    /// Carries the view over to a later record of the same run.
    void advanceFrom(const watch::Record& before);
    void showVerdict();
    void showTable(bool hasSameRows);
    void showView();
    TableModel::Filter rowFilter() const;
    void select(std::size_t tensor);
    void goToOrigin();
    void goToGrowing(int direction);

    Session& m_session;
    LiveWatch m_live{m_session};
    /// Never null.
    watch::RecordPtr m_record = std::make_shared<const watch::Record>();
    WatchView m_view;
    /// Until the user has chosen a tensor, a live run's first warning and its finding do.
    bool m_hasChosen = false;
    bool m_isWide = false;

    QWidget* m_top = new QWidget;
    ElidedLabel* m_verdict = new ElidedLabel("watchVerdict");
    ElidedLabel* m_extent = new ElidedLabel("watchExtent");
    QToolButton* m_toOrigin =
        toolButton("toWatchOrigin", tr("Show"), tr("Select that tensor, and zoom to the steps before it (Ctrl+J)"));
    QToolButton* m_toKept = toolButton("toKept", tr("Kept tensors"),
                                       tr("Open the module's inputs, weights and output, at the first bad value"));
    QWidget* m_side = new QWidget;
    QLineEdit* m_filter = filterBox("watchFilter");
    ElidedLabel* m_count = new ElidedLabel("watchCount");
    TableView* m_table = new TableView;
    QTabBar* m_groups = new QTabBar;
    QComboBox* m_runs = comboBox("watchedRun", {}, tr("The watched run to show"));
    QComboBox* m_colouring = comboBox("watchColouring", {tr("Colour by max |x|"), tr("Colour by change")},
                                      tr("The magnitude, or its ratio to that of the tensor's first steps"));
    WatchBoard* m_board = new WatchBoard;
};

} // namespace ts::gui
