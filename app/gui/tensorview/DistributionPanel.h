#pragma once

#include "app/gui/plots/DensityPlot.h"
#include "app/gui/plots/HistogramPlot.h"
#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Session.h"
#include "app/gui/tensorplots/PairView.h"
#include "app/gui/tensorview/StatsCard.h"

namespace ts::gui {

/// The histograms, the density plot and the statistics of the slice, the tensor or the region, and the brush on them.
class DistributionPanel : public QWidget {
    Q_OBJECT

public:
    DistributionPanel(Session& session, PairView& view, Qt::Orientation plotsRun = Qt::Horizontal);

    void setLogCounts(bool log);
    /// For transforms, which have only the histogram of values: puts a plot on each side of it.
    void surround(Plot* left, Plot* right);

private:
    /// A scan's result with the bins that it was counted in.
    struct Counts {
        Bins valueBins;
        Bins differenceBins;
        ScanResult scan;
    };
    using CountsPtr = std::shared_ptr<const Counts>;

    void connectPlots();
    Box wholeBox() const;
    Box scopeBox() const;
    void invalidate();
    void countWhole();
    void countRegion();
    void countBrushed();
    void showCounts();
    void showRanges();
    void showChips(std::optional<Index> brushed);
    void showNote(const QString& note);
    std::array<Plot*, 4> plots() const { return {m_values, m_differences, m_density, m_stats}; }
    LatestJob::Handlers handlers();

    Session& m_session;
    PairView& m_view;
    QBoxLayout* m_plots;

    QComboBox* m_scope;
    ElidedLabel* m_caption = new ElidedLabel("scopeCaption");
    QToolButton* m_regionChip;
    QToolButton* m_brushChip;
    HistogramPlot* m_values = new HistogramPlot;
    HistogramPlot* m_differences = new HistogramPlot;
    DensityPlot* m_density = new DensityPlot;
    StatsCard* m_stats = new StatsCard;
    CountsPtr m_whole;
    CountsPtr m_region;
    std::optional<Interval> m_valueZoom;
    std::optional<Interval> m_differenceZoom;
    LatestJob m_wholeJob;
    LatestJob m_regionJob;
    LatestJob m_brushJob;
};

} // namespace ts::gui
