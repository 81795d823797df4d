#pragma once

#include "app/gui/plots/ColourBar.h"
#include "app/gui/watchplots/PeakMap.h"
#include "app/gui/watchplots/StepCurves.h"

namespace ts::gui {

/// The plots of a watched run one above the other, over the same steps.
class WatchBoard : public QWidget {
    Q_OBJECT

public:
    WatchBoard();

    void setContent(const watch::RecordPtr& record, const WatchView& view);
    PeakMap& map() const { return *m_map; }

signals:
    /// The user has zoomed or panned. Nothing stands for the whole run.
    void stepsChanged(const std::optional<ts::Interval>& steps);
    void said(const QString& text);

protected:
    void changeEvent(QEvent* event) override;

private:
    std::array<StepPlot*, 3> plots() const { return {m_map, m_curve, m_scale}; }
    void showSteps(const Interval& steps);
    void showColours();

    PeakMap* m_map = new PeakMap;
    ColourBar* m_bar = new ColourBar;
    PeakCurve* m_curve = new PeakCurve;
    ScaleCurve* m_scale = new ScaleCurve;
    Interval m_whole{0, 1};
    bool m_isArranging = false;
};

} // namespace ts::gui
