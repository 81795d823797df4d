#pragma once

#include "app/gui/curveplots/CurveView.h"
#include "app/gui/plots/Plot.h"

namespace ts::gui {

/// One pane of a Drawing. Its y axis follows the data in view, unless the pane fixes it.
class CurvePlot : public Plot {
    Q_OBJECT
public:
    explicit CurvePlot(CurveView& view);

    void setPane(DrawingPtr drawing, std::size_t index);
    const Drawing::Pane& pane() const { return m_drawing->panes[m_pane]; }
    const DrawingPtr& drawing() const { return m_drawing; }
    bool isLog() const { return m_log.value_or(pane().panel.logY); }
    /// Nothing goes back to the pane's own choice.
    void setLog(std::optional<bool> log);
    /// Puts the cursor there, and zooms in if the points are too close to tell apart.
    void showPlace(double place);

    /// It names only the run that is lifted, as a RunLegend names them all.
    void setSharesLegend(bool shares) { m_sharesLegend = shares; }

    QString dataText() const override;
    void fit() override;

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    void zoomAbout(QPointF point, double factor) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent*) override { m_view.hover({}); }
    void resizeEvent(QResizeEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent*) override {
        m_view.dumpedSteps().empty() ? fit() : emit m_view.activated();
    }
    void keyPressEvent(QKeyEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    /// Some lines as they were last drawn.
    struct Raster {
        QImage image;
        bool isOld = true;
    };

    Interval fullRange() const;
    Interval valueRange() const;
    void labelAxes();
    void followView();
    void showLegend();
    std::vector<LegendEntry> lineEntries() const;
    std::vector<LegendEntry> markEntries() const;
    QColor colourOf(const Drawing::Trace& trace, const Ink& ink) const;
    std::optional<std::size_t> runAt(QPointF pixel) const;
    void pinNextRun(int direction);
    void paintLines(QPainter& painter, const Ink& ink, std::optional<std::size_t> onlyRun);
    /// A line up to a peak, which a mean or a smoothed line leaves pale.
    void paintStem(QPainter& painter, const Drawing::Trace& trace, QPointF peak, const Ink& ink) const;
    void paintPeaks(QPainter& painter, const Ink& ink) const;
    void paintPoints(QPainter& painter, const Drawing::Trace& trace, const QColor& colour) const;
    void paintRules(QPainter& painter, const Drawing::Trace& trace, const Ink& ink) const;
    void paintMarks(QPainter& painter, const Drawing::Trace& trace, const Ink& ink) const;
    bool pools() const { return m_drawing->pools(pane(), m_view.on(pane().axis).zoom); }
    bool showsDumps() const {
        return pane().axis == XAxis::Step && pane().panel.xLabel.empty() && !m_view.dumpedSteps().empty();
    }
    QPointF pixelOf(double x, double y) const;

    CurveView& m_view;
    DrawingPtr m_drawing;
    std::size_t m_pane = 0;
    std::optional<bool> m_log;
    bool m_sharesLegend = false;
    /// The view's, if this is a sweep and has a line of that run.
    std::optional<std::size_t> m_lifted;
    Raster m_allLines;
    Raster m_liftedLines;
    std::optional<std::pair<QPointF, Interval>> m_press;
};

} // namespace ts::gui
