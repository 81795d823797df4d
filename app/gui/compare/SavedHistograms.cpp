#include "app/gui/compare/SavedHistograms.h"

#include "app/gui/shell/Controls.h"

namespace ts::gui {

SavedHistograms::SavedHistograms() {
    m_values->setObjectName("savedValues");
    m_values->setTitle(tr("All values"));
    m_values->setLegend({{Mark::Line, tr("baseline"), &Ink::baseline}, {Mark::Line, tr("target"), &Ink::target}});
    m_differences->setTitle(tr("All differences"));
    QVBoxLayout* layout = tightColumn(this);
    layout->addWidget(m_values);
    layout->addWidget(m_differences);
}

void SavedHistograms::setPreview(const results::Preview& preview) {
    const auto& counts = preview.histograms;
    for (HistogramPlot* plot : {m_values, m_differences})
        plot->setNote(counts[Difference].empty() ? tr("This pair was not measured") : QString());
    if (counts[Difference].empty())
        return;
    m_values->setSeries(
        {drawable(preview.values), results::Preview::bins},
        {{tr("baseline"), &Ink::baseline, counts[Baseline]}, {tr("target"), &Ink::target, counts[Target]}});
    m_differences->setSeries({drawable(preview.differences), results::Preview::bins},
                             {{tr("difference"), &Ink::text, counts[Difference]}});
    for (HistogramPlot* plot : {m_values, m_differences})
        plot->setRange(plot->bins().range);
    m_values->setAxisLabels(tr("value"), m_values->yAxis().label);
    m_differences->setAxisLabels(tr("target − baseline"), m_differences->yAxis().label);
}

} // namespace ts::gui
