#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/trace/OpenProfiles.h"
#include "app/gui/trace/SharesPanel.h"
#include "app/gui/trace/Timelines.h"
#include "app/gui/trace/TotalsPanel.h"

#include <QSplitter>
#include <QTextEdit>

namespace ts::gui {

/// A profiler trace as a timeline, a flame graph and totals; with two, what changed.
class TracePage : public Page {
    Q_OBJECT
public:
    /// Which events are lit up, if any. Its functions run in the background.
    struct Lighting {
        std::function<std::function<bool(traces::SliceId)>(const traces::TracePtr&, const Control&)> membersOf;
        /// Set if the frames of those events light up too. It picks the frames of a profile that has no events.
        std::function<bool(std::string_view)> takesName;
    };

    explicit TracePage(Session& session);

    QString key() const override { return "trace"; }
    QString title() const override { return tr("Trace"); }
    int number() const override { return 5; }
    bool takes(SourceKind kind) const override { return kind == SourceKind::Trace; }
    SourceKind sourceKind() const override { return SourceKind::Trace; }
    QString lack() const override;
    QWidget* sidePanel() override { return m_left; }
    std::optional<Export> exportTables() const override;
    Plot* mainPlot() override;
    void focusFilter() override { m_totals->focusFilter(); }
    bool copyFrom(QWidget* focused) override;
    void saveLayout() const override;
    Json state() override;
    bool restore(const Json& state) override;
    QString subject() const override;
    std::vector<Link> links() const override;
    std::vector<Link> find(const NameFilter& matches, std::size_t most) override;
    QString caption() const override;
    void resetLayout() override;

private:
    /// The one that has the range, and that a table lists if it cannot show two.
    const TraceSide& side() const { return m_profiles.sides()[m_side->currentIndex()]; }
    void layOut();
    void makeCommands();
    void followProfiles();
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
    /// The step, phase or range that is counted; empty for everything.
    QString scopeText() const;
    /// The one that the user has dragged out.
    std::optional<Interval> range() const;

    void light(Lighting lighting);
    void lightNames(const std::function<bool(std::string_view)>& takesName);
    void lightRow(std::size_t row);
    void lightFrame(std::uint32_t frame);
    void search();
    /// The highlight, or else the range, or else the event.
    void clearSelection();
    void goToMatch(int direction);
    void followSelection();
    void followStacks();
    void showDetails();
    /// Frames the first event of this name, and lights up all.
    void showEvents(const std::string& name);
    void restoreTimelines(const Json& state);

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
    Timelines* m_timelines = new Timelines;
    SharesPanel* m_shares = new SharesPanel(m_session);
    QTextEdit* m_details = new QTextEdit;
    QSplitter* m_rows = new QSplitter(Qt::Vertical);
    QSplitter* m_left = new QSplitter(Qt::Vertical);
    Lighting m_lighting;
    std::optional<traces::TableKind> m_askedTable;
    LatestJob m_chartJob;
    LatestJob m_countJob;
    LatestJob m_lightJob;
};

} // namespace ts::gui
