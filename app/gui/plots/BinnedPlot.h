#pragma once

#include "app/gui/plots/Plot.h"

namespace ts::gui {

/// A plot of binned values, on which a drag brushes and the wheel asks for finer bins.
class BinnedPlot : public Plot {
    Q_OBJECT

public:
    using Plot::Plot;

    /// Shades what is brushed. An interval that is absent spans its whole axis.
    void showBrush(std::optional<Interval> across, std::optional<Interval> up = {});
    /// Shows this range of values at once; the bins follow when they have been counted.
    virtual void setRange(const Interval& range);
    void fit() override { emit rangeRequested({}); }

signals:
    /// Sent throughout a drag, with the intervals on the two axes.
    void brushed(ts::Interval across, ts::Interval up);
    /// A click without a drag.
    void brushCleared();
    /// Nothing asks for the full range.
    void rangeRequested(std::optional<ts::Interval> range);

protected:
    void paintBrush(QPainter& painter, const Ink& ink) const;
    void zoomAbout(QPointF point, double factor) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent*) override { fit(); }

private:
    std::optional<Interval> m_brushAcross;
    std::optional<Interval> m_brushUp;
    std::optional<QPointF> m_dragStart;
    bool m_dragged = false;
};

} // namespace ts::gui
