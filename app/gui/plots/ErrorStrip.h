#pragma once

#include "app/gui/plots/Plot.h"

namespace ts::gui {

struct StripBar {
    /// NaN for a row that has no such figure.
    double value = std::numeric_limits<double>::quiet_NaN();
    bool failed = false;
    bool nonFinite = false;
    /// Left out by the table's filter.
    bool faded = false;
    /// Null for grey.
    Pen pen = nullptr;
    /// The same figure of a sound run, drawn as a line.
    double reference = std::numeric_limits<double>::quiet_NaN();
};

/// One bar for each row of a table, in its own order, on a log axis. Bars thinner than a pixel fold into the worst.
class ErrorStrip : public Plot {
    Q_OBJECT

public:
    explicit ErrorStrip(QWidget* parent = nullptr);

    /// `nameOf` gives a row's name, for tooltips and copied text.
    void setBars(std::vector<StripBar> bars, std::function<QString(std::size_t)> nameOf);
    const std::vector<StripBar>& bars() const { return m_bars; }
    /// Draws a dashed line with a label that can be clicked.
    void setTolerance(std::optional<double> tolerance);
    const std::optional<double>& tolerance() const { return m_tolerance; }
    void setSelected(std::optional<std::size_t> row);

    QRect toleranceLabel() const;
    QString dataText() const override;
    void fit() override;
    QSize sizeHint() const override { return {200, lineHeight() * 10}; }

signals:
    void rowClicked(std::size_t row);
    void toleranceClicked();

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    void zoomAbout(QPointF point, double factor) override;
    bool hasLegendLine() const override { return true; }
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void scaleValues();
    Interval allRows() const { return {0, static_cast<double>(std::max<std::size_t>(m_bars.size(), 1))}; }
    /// The worst of `count` rows from `first`.
    std::size_t worstOf(std::size_t first, std::size_t count) const;
    std::size_t rowsPerBar() const;
    std::optional<std::size_t> rowAt(QPointF pixel) const;
    QString toleranceText() const;

    std::vector<StripBar> m_bars;
    std::function<QString(std::size_t)> m_nameOf;
    std::optional<double> m_tolerance;
    std::optional<std::size_t> m_selected;
    std::optional<std::pair<QPointF, Interval>> m_press;
    bool m_panned = false;
};

} // namespace ts::gui
