#pragma once

#include "app/gui/plots/HistogramPlot.h"
#include "core/results/SavedResult.h"

namespace ts::gui {

/// The histograms of a pair in a saved result, which cover all of its values.
class SavedHistograms : public QWidget {
public:
    SavedHistograms();
    void setPreview(const results::Preview& preview);

private:
    HistogramPlot* m_values = new HistogramPlot;
    HistogramPlot* m_differences = new HistogramPlot;
};

} // namespace ts::gui
