#pragma once

#include "app/gui/plots/RowPlot.h"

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
class ErrorStrip : public RowPlot {
    Q_OBJECT

public:
    explicit ErrorStrip(QWidget* parent = nullptr);

    /// `nameOf` gives a row's name, for tooltips and copied text.
    void setBars(std::vector<StripBar> bars, std::function<QString(std::size_t)> nameOf);
    const std::vector<StripBar>& bars() const { return m_bars; }
    /// The values are fractions, to be shown in per cent.
    void setPercent(bool isPercent) { y().isPercent = isPercent; }
    /// Draws a dashed line with a label that can be clicked.
    void setTolerance(std::optional<double> tolerance);
    const std::optional<double>& tolerance() const { return m_tolerance; }

    QRect toleranceLabel() const;
    QString dataText() const override;
    QSize sizeHint() const override { return {200, lineHeight() * 6}; }

signals:
    void toleranceClicked();

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    std::size_t foremostOf(std::size_t first, std::size_t end) const override;
    QString toolTipAt(QPoint pixel) const override;
    void clickAt(QPointF pixel) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    void scaleValues();
    QString toleranceText() const;
    QString textOf(double value) const;

    std::vector<StripBar> m_bars;
    std::optional<double> m_tolerance;
};

} // namespace ts::gui
