#pragma once

#include "app/gui/compare/BoardPane.h"
#include "app/gui/compare/Inspector.h"
#include "app/gui/compare/PairList.h"
#include "app/gui/compare/SliceControls.h"
#include "app/gui/compare/VerdictPanel.h"
#include "app/gui/tensorview/CellFinder.h"
#include "app/gui/tensorview/DistributionPanel.h"

#include <QPointer>
#include <QSplitter>
#include <QTabBar>

namespace ts::gui {

/// Assembles the Compare page, and turns the selected row into the subject of its views.
class ComparePage : public Page {
    Q_OBJECT

public:
    explicit ComparePage(Session& session);
    ~ComparePage() override;

    QString key() const override { return "compare"; }
    QString title() const override { return tr("Compare"); }
    int number() const override { return 1; }
    bool takes(SourceKind kind) const override { return kind == SourceKind::Dump || kind == SourceKind::Result; }
    SourceKind sourceKind() const override { return m_live.saved() ? SourceKind::Result : SourceKind::Dump; }
    QString lack() const override;
    QWidget* sidePanel() override { return m_list; }
    std::optional<Export> exportTables() const override;
    QWidget* topPanel() override { return m_top; }
    Plot* mainPlot() override;
    void focusFilter() override { m_list->focusFilter(); }
    bool copyFrom(QWidget* focused) override;
    void saveLayout() const override;
    Json state() override;
    bool restore(const Json& state) override;
    QString subject() const override;
    std::vector<Link> links() const override;
    std::optional<NamedTensor> values(Extent extent) override;
    void share(Results& results) const override;
    void resetLayout() override;

    std::vector<Link> find(const NameFilter& matches, std::size_t most) override;
    QString caption() const override;

    PairView& view() { return m_view; }
    View shownView() const { return allViews[m_tabs->currentIndex()]; }
    /// From then on, new rows leave the view as it is.
    void showView(View view);

private:
    void makeCommands();
    const PairRow* selectedRow() const;
    Subject selectedSubject() const;
    std::optional<Scene> scene();
    void layOut();
    void connectParts();
    void followView();
    void takePick(const Pick& pick);
    void followCrosshair();
    void showNote();
    /// Runs a command of the maps, which it shows first.
    void inMaps(const std::function<void()>& command);
    void showSelection();
    void showHeading();
    void showOutlines();
    void goToOrigin();
    /// Masks and causes are known only once a pair is measured, which may be after it is selected.
    void followMasks();
    void suggestWorstSlice();
    /// Goes to a dump's tensor and its offending element, as a link from the accuracy table asks.
    void showEntry(const Json& place);
    /// Opens the tensors that a watch has kept, alone, at the first value that is not finite. Returns as restore()
    /// does.
    bool showKept(const Json& place);

    Session& m_session;
    LiveComparison m_live{m_session};
    PairView m_view;
    QPointer<PairList> m_list = new PairList(m_live);
    SliceControls* m_slicing = new SliceControls(m_view);
    MapsPanel* m_maps = new MapsPanel(m_session, m_view);
    CellFinder m_finder{m_session, m_view, *m_maps};
    QPointer<VerdictPanel> m_top = new VerdictPanel(m_live, *m_list);
    ViewChoices m_choices;
    BoardPane* m_boards = new BoardPane(m_session, m_choices, [this] { return scene(); });
    Inspector* m_inspector = new Inspector(m_live, m_view);
    QTabBar* m_tabs = new QTabBar;
    bool m_viewIsChosen = false;
    QStackedWidget* m_panes = new QStackedWidget;
    QSplitter* m_splitter = new QSplitter;
    ElidedLabel* m_name = new ElidedLabel("pairName");
    ElidedLabel* m_verdict = new ElidedLabel("pairStatus");
    QToolButton* m_pairByHand =
        toolButton("pairByHand", tr("Pair with…"), tr("Choose its partner among the unmatched tensors"));
    QToolButton* m_worst;
    /// For a shape mismatch, which shows one side at a time.
    QToolButton* m_otherSide;
    bool m_showsTargetSide = false;
    /// `showKept` has asked for the dump, and waits for it.
    bool m_isOpeningKept = false;
};

} // namespace ts::gui
