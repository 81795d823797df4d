#pragma once

#include "app/gui/plots/Plot.h"

namespace ts::gui {

/// A plot with a bar for each row of a table, along one axis that zooms and pans. Rows that are too thin share a bar.
class RowPlot : public Plot {
    Q_OBJECT

public:
    /// Pans to the row if it is out of view.
    void setSelected(std::optional<std::size_t> row);
    void fit() override;
    /// Shows these rows, or the nearest ones that there are.
    void panTo(const Interval& rows);

signals:
    void rowClicked(std::size_t row);
    /// Other rows are in view.
    void panned(ts::Interval rows);

protected:
    /// Zooming stops at `fewestRows`.
    RowPlot(Qt::Orientation rowsRun, double fewestRows, QWidget* parent);

    /// `nameOf` gives a row's name. The view is kept if the count is.
    void setRows(std::size_t count, std::function<QString(std::size_t)> nameOf);
    QString rowName(std::size_t row) const { return m_nameOf(row); }
    const std::optional<std::size_t>& selected() const { return m_selected; }
    bool isAcross() const { return m_isAcross; }
    const Interval& view() const { return (m_isAcross ? xAxis() : yAxis()).range; }
    std::size_t rowsPerBar() const;
    /// Of the rows that share the bar there, the one that stands out most.
    std::optional<std::size_t> rowAt(QPointF pixel) const;

    /// The row that stands out most, from `first` to before `end`.
    virtual std::size_t foremostOf(std::size_t first, std::size_t end) const = 0;
    virtual QString toolTipAt(QPoint pixel) const = 0;
    virtual int leastBarPixels() const { return 1; }
    virtual void clickAt(QPointF pixel);

    void zoomAbout(QPointF point, double factor) override;
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    double along(QPointF point) const { return m_isAcross ? point.x() : point.y(); }
    double pixelsAlong() const { return m_isAcross ? area().width() : area().height(); }
    Axis& rowAxis() { return m_isAcross ? x() : y(); }
    Interval allRows() const { return {0, static_cast<double>(std::max<std::size_t>(m_count, 1))}; }

    bool m_isAcross;
    double m_fewestRows;
    std::size_t m_count = 0;
    std::function<QString(std::size_t)> m_nameOf;
    std::optional<std::size_t> m_selected;
    /// Where the button went down, and the view then.
    std::optional<std::pair<double, Interval>> m_press;
    bool m_panned = false;
};

} // namespace ts::gui
