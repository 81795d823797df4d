#pragma once

#include "app/gui/rotate/Ranking.h"
#include "app/gui/rotate/RotationControls.h"
#include "app/gui/rotate/RotationView.h"
#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Page.h"
#include "app/gui/shell/TableView.h"

namespace ts::gui {

/// Ranks a dump's tensors by what rotation gains, and shows the selected one before and after.
class RotatePage : public Page {
    Q_OBJECT
public:
    explicit RotatePage(Session& session);

    QString key() const override { return "rotate"; }
    QString title() const override { return tr("Rotate"); }
    int number() const override { return 2; }
    QString lack() const override;
    void setCurrent(bool current) override { m_ranking.setWanted(current); }
    QWidget* sidePanel() override { return m_side; }
    std::optional<Export> exportTables() const override;
    Plot* mainPlot() override { return &m_view->maps().leadingMap(); }
    void focusFilter() override;
    bool copyFrom(QWidget* focused) override;
    void saveLayout() const override;
    Json state() override;
    bool restore(const Json& state) override;
    QString subject() const override;
    std::vector<Link> find(const NameFilter& matches, std::size_t most) override;
    QString caption() const override;
    std::optional<NamedTensor> values(Extent extent) override;
    void resetLayout() override;

private:
    void makeCommands();
    TableModel::Filter filter() const;
    void showTensors();
    void showFigures();
    void showCount();
    void studySelection();

    Session& m_session;
    Ranking m_ranking{m_session};
    QWidget* m_side = new QWidget;
    QComboBox* m_channel;
    QLineEdit* m_filter = filterBox("rotateFilter");
    ElidedLabel* m_count = new ElidedLabel("rankingCount");
    TableView* m_table = new TableView;
    RotationControls* m_controls = new RotationControls;
    RotationView* m_view = new RotationView(m_session);
    /// The name of the tensor that the user is looking at. Until there is one, the selection goes to the best gain.
    std::optional<std::string> m_chosen;
    /// The last of the selected tensor, whose input serves the next.
    RotationView::StudyPtr m_study;
    LatestJob m_studyJob;
};

} // namespace ts::gui
