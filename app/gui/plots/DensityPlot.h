#pragma once

#include "app/gui/plots/BinnedPlot.h"
#include "app/gui/plots/ColourScale.h"

namespace ts::gui {

/// Counts of (baseline, target) in square bins on equal axes, coloured on a log scale, with the line y = x.
class DensityPlot : public BinnedPlot {
public:
    using BinnedPlot::BinnedPlot;

    /// The counts are as in ScanResult::density. Bins that only `whole` has are drawn faintly.
    void setCounts(const Bins& bins, std::vector<Index> counts, std::vector<Index> whole = {});
    const std::vector<Index>& counts() const { return m_counts; }
    void setRange(const Interval& range) override;

    QRect area() const override;
    QString dataText() const override;

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    void paintOverlay(Canvas& canvas, const Ink& ink) override;

private:
    Bins m_bins;
    std::vector<Index> m_counts;
    std::vector<Index> m_whole;
    ColourScale m_scale;
};

} // namespace ts::gui
