#pragma once

#include "app/gui/traceplots/Timeline.h"

namespace ts::gui {

/// The load of the host and the GPU over the whole trace, with a timeline's view marked. A drag chooses that view.
class OverviewStrip : public QWidget {
    Q_OBJECT
public:
    explicit OverviewStrip(Timeline& timeline);
    QSize sizeHint() const override { return {100, fontMetrics().height() * 2 + 8}; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    QRect area() const;
    double timeAt(double pixel) const;

    Timeline& m_timeline;
    double m_pressedAt = 0;
    /// The view, if that is being dragged along.
    std::optional<Interval> m_held;
};

} // namespace ts::gui
