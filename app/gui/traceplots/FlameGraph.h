#pragma once

#include "app/gui/plots/Plot.h"
#include "app/gui/traceplots/LaneInput.h"
#include "core/traces/Stacks.h"

#include <QScrollBar>

namespace ts::gui {

/// Time by call stack, with the callers on top. Of two studies, the colours show how the time of each frame changed.
class FlameGraph : public Plot {
    Q_OBJECT
public:
    FlameGraph();

    /// `whose` names the studies and the part of them that is counted. The selection stays if its stack does.
    void setStacks(traces::StacksPtr stacks, const QString& whose = {});
    const traces::StacksPtr& stacks() const { return m_stacks; }
    /// With two studies, the ratio of their times at which the colours end; they start at its inverse.
    const std::optional<double>& reach() const { return m_reach; }

    /// In nanoseconds from the left edge of the root.
    const Interval& view() const { return m_view; }
    void setView(const Interval& view);
    void fit() override;
    /// Gives the frame the whole width.
    void zoomTo(std::uint32_t frame);

    /// A frame, or `none`.
    std::uint32_t selected() const { return m_selected; }
    /// Scrolls and pans until it is seen.
    void select(std::uint32_t frame);
    /// An entry for each frame, and the others are dimmed; or no entries.
    void setLit(std::vector<bool> frames);

    QRectF boxOf(std::uint32_t frame) const;
    QRect area() const override;
    QString dataText() const override;

signals:
    /// The user has selected another frame, or `none`.
    void chosen(std::uint32_t frame);
    void hovered(const QString& text);

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    void paintOverlay(Canvas& canvas, const Ink& ink) override;
    bool hasGrid() const override { return false; }
    std::vector<Tick> ticksAlong(Qt::Orientation axis) const override;
    void zoomAbout(QPointF about, double factor) override;
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    int rowHeight() const;
    Interval bounds() const;
    void layOutRows();
    /// Sets the colour scale or the legend, which follow the theme.
    void chooseColours();
    std::uint32_t frameAt(QPointF point) const;
    std::uint32_t neighbour(int key) const;
    QString textAt(QPointF point) const;
    void choose(std::uint32_t frame);
    void paintFrame(QPainter& painter, const Ink& ink, std::uint32_t at, QColor fill) const;

    traces::StacksPtr m_stacks;
    std::optional<double> m_reach;
    /// Nanoseconds to one of the axis.
    double m_unit = 1;
    Interval m_view{0, 1};
    int m_rows = 1;
    std::uint32_t m_selected = traces::none;
    std::vector<bool> m_lit;
    std::optional<LaneDrag> m_drag;
    QScrollBar* m_scroll = new QScrollBar(Qt::Vertical, this);
};

} // namespace ts::gui
