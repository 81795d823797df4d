#pragma once

#include "app/gui/accuracy/LiveAccuracy.h"
#include "app/gui/accuracy/RowFilters.h"
#include "app/gui/shell/Page.h"
#include "app/gui/shell/TableView.h"

namespace ts::gui {

/// The fp32/fp16 accuracy table, with the plot of magnitudes beside it.
class AccuracyPage : public Page {
    Q_OBJECT
public:
    explicit AccuracyPage(Session& session);

    QString key() const override { return "accuracy"; }
    QString title() const override { return tr("Accuracy"); }
    int number() const override { return 3; }
    bool takes(SourceKind kind) const override { return kind == SourceKind::Dump || kind == SourceKind::PrecisionLogs; }
    SourceKind sourceKind() const override { return m_live.sourceKind(); }
    QString lack() const override;
    void setCurrent(bool current) override { m_live.setWanted(current); }
    QWidget* sidePanel() override { return m_side; }
    std::optional<Export> exportTables() const override;
    Plot* mainPlot() override { return m_plot; }
    void focusFilter() override { m_filters->focusName(); }
    void saveLayout() const override { m_table->saveLayout(); }
    Json state() override;
    bool restore(const Json& state) override;
    QString subject() const override;
    std::vector<Link> links() const override;
    std::vector<Link> find(const NameFilter& matches, std::size_t most) override;
    QString caption() const override;
    void resetLayout() override { m_table->resetLayout(); }

private:
    void makeCommands();
    void showInputs();
    void showRows();
    void showFindings();
    /// Among the chosen worker's rows, the first with NaN or infinity, or else the first that is abnormal.
    std::optional<std::size_t> firstTrouble() const;
    void showVerdict();
    void showSelection();
    void followRequest(const Requests& before);
    void takeLossScale();
    void showSafeScale();
    void select(std::size_t row);
    void followChoice(std::size_t row);
    void goToFirstNonFinite();
    void goToAbnormal(int direction);
    void showHeatmap();

    Session& m_session;
    LiveAccuracy m_live{m_session};
    ElidedLabel* m_heading = new ElidedLabel("accuracyRuns");
    QComboBox* m_input;
    QLineEdit* m_lossScale = new QLineEdit("1");
    QToolButton* m_useLikelyScale =
        toolButton("useLikelyScale", {}, tr("Most gradients of the second run are this many times the first run's"));
    QComboBox* m_format;
    ElidedLabel* m_verdict = new ElidedLabel("firstNonFinite");
    QToolButton* m_goToFirst;
    ElidedLabel* m_safeScale = new ElidedLabel("safeScale");
    QToolButton* m_heatmapButton = new QToolButton;
    QAction* m_heatmap = nullptr;
    RowFilters* m_filters = new RowFilters;
    TableView* m_table = new TableView;
    QWidget* m_side = new QWidget;
    RangePlot* m_plot = new RangePlot;
    QLabel* m_plotCaption = plainLabel();
    /// The label of the row that the user chose, to select again after a reload.
    std::string m_remembered;
};

} // namespace ts::gui
