#pragma once

#include "app/gui/traceplots/Timeline.h"

namespace ts::gui {

/// The load of the host and the GPU over a whole trace, or a line for each of two, with the view of their timelines
/// marked. A drag chooses that view.
class OverviewStrip : public Drawable {
    Q_OBJECT
public:
    /// The baseline's and the target's; one that has no chart is left out.
    explicit OverviewStrip(const std::array<Timeline*, 2>& timelines);
    QSize sizeHint() const override { return {100, fontMetrics().height() * 2 + 4}; }
    void paint(Canvas& canvas) override;

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    struct Load {
        QString label;
        Pen pen;
        const Timeline* timeline;
        bool isOfGpu;
    };

    Timeline& timeline() const { return *m_timelines[m_timelines[0]->chart() ? 0 : 1]; }
    std::vector<Load> loads() const;
    QRect area() const;
    double timeAt(double pixel) const;

    std::array<Timeline*, 2> m_timelines;
    double m_pressedAt = 0;
    /// The view, if that is being dragged along.
    std::optional<Interval> m_held;
};

} // namespace ts::gui
