#pragma once

#include "app/gui/plots/BinnedPlot.h"

namespace ts::gui {

struct HistogramSeries {
    QString name;
    Pen pen = &Ink::text;
    std::vector<Index> counts;
    /// Drawn faintly behind: the counts of the whole, while `counts` are those of a part.
    std::vector<Index> whole;
};

/// Outlines on shared bins. The first series is also filled, so that it shows when another lies exactly on it.
class HistogramPlot : public BinnedPlot {
public:
    using BinnedPlot::BinnedPlot;

    void setSeries(const Bins& bins, std::vector<HistogramSeries> series);
    const std::vector<HistogramSeries>& series() const { return m_series; }
    const Bins& bins() const { return m_bins; }
    /// On a log axis, which is the default, a bin of one still shows.
    void setLogCounts(bool log);

    QString dataText() const override;

protected:
    void paintData(QPainter& painter, const Ink& ink) override;

private:
    void scaleCounts();
    QPolygonF outlineOf(const std::vector<Index>& counts) const;

    Bins m_bins;
    std::vector<HistogramSeries> m_series;
    bool m_logCounts = true;
};

} // namespace ts::gui
