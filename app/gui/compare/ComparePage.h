#pragma once

#include "app/gui/compare/PairList.h"
#include "app/gui/compare/SavedHistograms.h"
#include "app/gui/compare/SliceControls.h"
#include "app/gui/tensorview/CellFinder.h"
#include "app/gui/tensorview/DistributionPanel.h"

#include <QPointer>
#include <QSplitter>

namespace ts::gui {

/// Assembles the Compare page, and turns the selected row into the subject of the maps.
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
    Plot* mainPlot() override { return &m_maps->leadingMap(); }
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

    PairView& view() { return m_view; }

private:
    void makeCommands();
    const PairRow* selectedRow() const;
    Subject subjectOf(const PairRow& row) const;
    void showSelection();
    void showHeading();
    void showDiagnosis();
    void goToOrigin();
    /// Masks are known only once a pair is measured, which may be after it is selected.
    void followMasks();
    void suggestWorstSlice();
    /// Goes to a dump's tensor and its offending element, as a link from the accuracy table asks.
    void showEntry(const Json& place);

    Session& m_session;
    LiveComparison m_live{m_session};
    PairView m_view;
    QPointer<PairList> m_list = new PairList(m_live);
    SliceControls* m_slicing = new SliceControls(m_view);
    MapsPanel* m_maps = new MapsPanel(m_session, m_view);
    CellFinder m_finder{m_session, m_view, *m_maps};
    QSplitter* m_splitter = new QSplitter(Qt::Vertical);
    DistributionPanel* m_distributions = nullptr;
    ElidedLabel* m_name = new ElidedLabel("pairName");
    ElidedLabel* m_kind = new ElidedLabel("pairKind");
    ElidedLabel* m_verdict = new ElidedLabel("pairStatus");
    ElidedLabel* m_figures = new ElidedLabel("pairFigures");
    QWidget* m_originLine = new QWidget;
    ElidedLabel* m_origin = new ElidedLabel("origin");
    ElidedLabel* m_partner = new ElidedLabel("pairPartner");
    ElidedLabel* m_hints = new ElidedLabel("pairHints");
    QToolButton* m_toOrigin =
        toolButton("toOrigin", tr("Go to the origin"), tr("Select the pair where the error enters (Ctrl+I)"));
    QToolButton* m_pairByHand =
        toolButton("pairByHand", tr("Pair with…"), tr("Choose its partner among the unmatched tensors"));
    QToolButton* m_worst;
    /// For a shape mismatch, which shows one side at a time.
    QToolButton* m_otherSide;
    bool m_showsTargetSide = false;
    SavedHistograms* m_savedHistograms = new SavedHistograms;
};

} // namespace ts::gui
