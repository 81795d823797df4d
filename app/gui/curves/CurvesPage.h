#pragma once

#include "app/gui/curves/FigureView.h"
#include "app/gui/curves/SeriesTree.h"
#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Page.h"
#include "app/gui/shell/TableView.h"

#include <QSlider>
#include <QSplitter>

namespace ts::gui {

/// Training curves: the series that are ticked, or a figure of OpenPifPaf's, with a list of what happened in them.
class CurvesPage : public Page {
    Q_OBJECT
public:
    explicit CurvesPage(Session& session);
    ~CurvesPage() override;

    QString key() const override { return "curves"; }
    QString title() const override { return tr("Curves"); }
    int number() const override { return 4; }
    bool takes(SourceKind kind) const override { return kind == SourceKind::TrainingLog; }
    SourceKind sourceKind() const override { return SourceKind::TrainingLog; }
    QString lack() const override;
    void setCurrent(bool current) override;
    QWidget* sidePanel() override { return m_side; }
    std::optional<Export> exportTables() const override;
    Plot* mainPlot() override { return m_figure->plots().empty() ? nullptr : m_figure->plots().front(); }
    void focusFilter() override;
    void saveLayout() const override;
    Json state() override;
    bool restore(const Json& state) override;
    QString subject() const override;
    std::vector<Link> links() const override;
    std::vector<Link> find(const NameFilter& matches, std::size_t most) override;
    QString caption() const override;
    void resetLayout() override;

    OpenRuns& runs() { return m_runs; }

private:
    void layOut();
    void makeCommands();
    void followRuns();
    void tick(const std::vector<std::string>& runs, const std::string& name, bool ticked);
    /// Shows the ticked series, after a change to them.
    void followSelection();
    void redraw();
    void showOccurrences(std::vector<logs::Occurrence> occurrences);
    void goTo(std::size_t occurrence);
    void goToAwaited();

    /// Follows a link that find() gave.
    void showFound(const Json& view);

    std::optional<double> stepAtCursor() const;
    double smoothing() const { return m_session.requests().log.output.smoothing.value_or(0); }

    Session& m_session;
    OpenRuns m_runs{m_session};
    SeriesSelection m_selection;
    std::vector<logs::Figure> m_presets;
    std::vector<logs::Occurrence> m_occurrences;
    /// The runs changed since m_occurrences was made.
    bool m_occurrencesAreOld = true;
    /// An event to go to once its series is drawn.
    std::optional<logs::Occurrence> m_awaited;
    /// A series whose plot gets the focus once it is drawn.
    std::optional<std::string> m_sought;
    /// Of the runs that a lifted one is counted among.
    std::vector<std::string> m_keys;
    std::optional<XAxis> m_chosenAxis;
    bool m_isCurrent = false;

    QPointer<QSplitter> m_side = new QSplitter(Qt::Vertical);
    QLineEdit* m_filter = filterBox("seriesFilter", tr("Filter the series: text or wildcard"));
    SeriesTree* m_tree = new SeriesTree(m_runs, m_selection);
    ElidedLabel* m_eventCount = new ElidedLabel("eventCount");
    TableView* m_events = new TableView;
    ElidedLabel* m_verdict = new ElidedLabel("curvesVerdict");
    QComboBox* m_preset;
    QComboBox* m_axis;
    QSlider* m_smoothing = new QSlider(Qt::Horizontal);
    ElidedLabel* m_smoothingText = new ElidedLabel("smoothingText");
    ElidedLabel* m_hint = new ElidedLabel("curvesHint");
    FigureView* m_figure = new FigureView;
    LatestJob m_job;
};

} // namespace ts::gui
