#pragma once

#include "app/gui/plots/Plot.h"
#include "app/gui/traceplots/Chart.h"
#include "app/gui/traceplots/LaneInput.h"

#include <QScrollBar>

namespace ts::gui {

/// The tracks of a trace along time. Times are the Chart's.
class Timeline : public Plot {
    Q_OBJECT
public:
    /// Narrower slices fold into blocks.
    static constexpr double leastWidth = 3;

    Timeline();

    void setChart(ChartPtr chart);
    const ChartPtr& chart() const { return m_chart; }
    /// What can come into view. A new chart sets them to its bounds.
    const Interval& limits() const { return m_limits; }
    void setLimits(const Interval& limits);
    /// Without its label the axis keeps its ticks, for a timeline that has another below it.
    void setLabelled(bool isLabelled);
    /// Of the tracks.
    QScrollBar& scrollBar() { return *m_scroll; }
    const Interval& view() const { return m_view; }
    void setView(const Interval& view);
    void panBy(double share) { setView({m_view.low + share * m_view.length(), m_view.high + share * m_view.length()}); }
    /// Zooms about the pointer if that is over the tracks.
    void zoomAtPointer(double factor);
    void fit() override;
    /// Fills most of the view with a stretch of time.
    void frame(const Interval& times);
    /// The selected slice with its launch or its GPU work, or else the range. The slice counts as lasting `atLeast`.
    void frameSelection(double atLeast = 0);

    const std::optional<Interval>& range() const { return m_range; }
    void setRange(const std::optional<Interval>& range);
    traces::SliceId selected() const { return m_selected; }
    void select(traces::SliceId slice);
    /// Opens its track, and scrolls until its lane is seen.
    void scrollTo(traces::SliceId slice);
    /// Selects it, opens its track, and scrolls and zooms until it is seen.
    void reveal(traces::SliceId slice);
    /// The other slices are dimmed. Null for none.
    void setHighlight(HighlightPtr highlight);
    const HighlightPtr& highlight() const { return m_highlight; }

    /// Where it is drawn; along the heading if its track is closed.
    QRectF boxOf(traces::SliceId slice) const;
    QRect area() const override;
    QString dataText() const override;

signals:
    void viewChanged();
    void aboutToFit();
    /// A stretch of time has been made to fill the view.
    void framed();
    /// The user has dragged out a range, or cleared it.
    void rangeChosen();
    void selectionChanged();
    /// By a double click on a module, or Enter.
    void activated();
    void hovered(const QString& text);

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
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
    struct Hit {
        std::size_t section;
        bool isHeading = false;
        const traces::Lane* lane = nullptr;
        std::optional<traces::Block> block;
    };
    struct Drag : LaneDrag {
        bool selects;
    };

    int laneHeight() const { return QFontMetrics(smallFont()).height() + 2; }
    int headingHeight() const { return laneHeight() + 2; }
    int topOf(std::size_t section) const { return area().top() + m_tops[section] - m_scroll->value(); }
    /// A heading stays in view for as long as its lanes do.
    int headingTopOf(std::size_t section) const;
    double pixelOf(double time) const;
    double timeAt(double pixel) const { return toData({pixel, 0}).x() * m_unit; }
    std::vector<traces::Block> visibleBlocks(const traces::Lane& lane) const;
    void layOutSections();
    std::optional<Hit> hitAt(QPointF point) const;
    QString textAt(QPointF point) const;

    void paintTitle(QPainter& painter, const Ink& ink, std::size_t at) const;
    void paintLane(QPainter& painter, const Ink& ink, Chart::Place place, int top);
    void paintCurve(QPainter& painter, const Ink& ink, const Chart::Section& section, const QRect& box) const;
    void paintSelection(QPainter& painter, const Ink& ink) const;
    void paintRange(QPainter& painter, const Ink& ink) const;

    ChartPtr m_chart;
    /// Nanoseconds to one of the axis.
    double m_unit = 1;
    Interval m_limits{0, 1};
    Interval m_view{0, 1};
    bool m_isLabelled = true;
    std::vector<bool> m_open;
    /// Of each section, and then the end.
    std::vector<int> m_tops{0};
    std::optional<Interval> m_range;
    traces::SliceId m_selected = traces::none;
    std::vector<traces::Work> m_arrows;
    HighlightPtr m_highlight;
    std::optional<Drag> m_drag;
    /// The label and hue of each name that has been drawn.
    std::unordered_map<std::uint32_t, std::pair<QString, int>> m_looks;
    QScrollBar* m_scroll = new QScrollBar(Qt::Vertical, this);
};

/// A value of a curve, with its unit.
QString curveValueText(const Chart::Section& section, double value);

} // namespace ts::gui
