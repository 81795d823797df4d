#pragma once

#include "app/gui/plots/RowPlot.h"

namespace ts::gui {

struct Series {
    QString name;
    Pen pen = &Ink::text;
    /// The extremes of each run of indices, as in a PooledGrid. An empty one is a gap.
    std::vector<Interval> runs;

    void append(std::optional<double> value) { runs.push_back(value ? Interval{*value, *value} : Interval()); }
};

/// Values along a row of indices, as lines or bars. Indices that share a pixel show their extremes.
class SeriesPlot : public RowPlot {
    Q_OBJECT

public:
    struct Style {
        bool asBars = false;
        bool isLog = false;
        bool isPercent = false;
        /// The range of values reaches at least this far, so that two plots can have the same.
        Interval reach;
    };

    explicit SeriesPlot(Qt::Orientation indicesRun = Qt::Horizontal, QWidget* parent = nullptr);

    /// Each run covers `runLength` of the `count` indices.
    void setSeries(std::vector<Series> series, const Style& style, Index count, Index runLength = 1);
    const std::vector<Series>& series() const { return m_series; }

    QString dataText() const override;

protected:
    std::vector<Tick> ticksAlong(Qt::Orientation axis) const override;
    void paintData(QPainter& painter, const Ink& ink) override;
    std::size_t foremostOf(std::size_t first, std::size_t end) const override;
    QString toolTipAt(QPoint pixel) const override;

private:
    QPointF pixelOf(double index, double value) const;
    void paintSeries(QPainter& painter, const Series& series, const QColor& colour, bool isWide) const;

    std::vector<Series> m_series;
    Style m_style;
    Index m_runLength = 1;
};

} // namespace ts::gui
