#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/trace/OpenProfiles.h"
#include "app/gui/trace/OverviewStrip.h"
#include "app/gui/trace/TotalsPanel.h"

#include <QPlainTextEdit>
#include <QSplitter>

namespace ts::gui {

/// A profiler trace as a timeline and as totals; with two, what changed.
class TracePage : public Page {
    Q_OBJECT
public:
    explicit TracePage(Session& session);

    QString key() const override { return "trace"; }
    QString title() const override { return tr("Trace"); }
    int number() const override { return 5; }
    bool takes(SourceKind kind) const override { return kind == SourceKind::Trace; }
    SourceKind sourceKind() const override { return SourceKind::Trace; }
    QString lack() const override;
    QWidget* sidePanel() override { return m_totals; }
    std::optional<Export> exportTables() const override;
    Plot* mainPlot() override { return m_timeline; }
    void focusFilter() override { m_totals->focusFilter(); }
    bool copyFrom(QWidget* focused) override;
    void saveLayout() const override;
    Json state() override;
    bool restore(const Json& state) override;
    QString subject() const override;
    std::vector<Link> links() const override;
    void resetLayout() override;

private:
    const TraceSide& side() const { return m_profiles.sides()[m_side->currentIndex()]; }
    void layOut();
    void makeCommands();
    void followProfiles();
    /// Shows the chosen side.
    void followSide();
    void fillChoosers();
    void followRequest();
    /// Makes the choosers of the step and the phase say what is asked for. Returns whether that is another step.
    bool showChoices();
    /// Asks for the step and the phase that the choosers say.
    void takeChoices();
    void followStep();
    void removeScope();
    /// Works out the table for the present choices.
    void recount();
    void highlightRow(std::size_t row);
    void search();
    void highlight(std::function<std::function<bool(traces::SliceId)>(const Control&)> membersOf);
    void goToMatch(int direction);
    void showDetails();
    /// Frames its first call, and lights up all.
    void showModule(const std::string& name);

    Session& m_session;
    OpenProfiles m_profiles{m_session};
    TotalsPanel* m_totals = new TotalsPanel(m_session.jobs());
    ElidedLabel* m_headline = new ElidedLabel("traceHeadline");
    QComboBox* m_side;
    QComboBox* m_rank;
    QComboBox* m_step;
    QComboBox* m_phase;
    QLineEdit* m_search = filterBox("traceSearch", tr("Find events"));
    ElidedLabel* m_matches = new ElidedLabel("traceMatches");
    Timeline* m_timeline = new Timeline;
    OverviewStrip* m_overview = new OverviewStrip(*m_timeline);
    QPlainTextEdit* m_details = new QPlainTextEdit;
    TimeBars* m_bars = new TimeBars;
    QSplitter* m_rows = new QSplitter(Qt::Vertical);
    QSplitter* m_bottom = new QSplitter;
    std::optional<traces::TableKind> m_askedTable;
    LatestJob m_chartJob;
    LatestJob m_countJob;
    LatestJob m_highlightJob;
};

} // namespace ts::gui
