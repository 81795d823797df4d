#pragma once

#include "app/gui/watchplots/StepPlot.h"

namespace ts::gui {

/// One tensor's max |x| over the steps, below the limit of its dtype.
class PeakCurve : public StepPlot {
    Q_OBJECT

public:
    PeakCurve() { connect(this, &RowPlot::panned, this, &PeakCurve::fitValues); }

    void setTensor(watch::RecordPtr shownRecord, std::optional<std::size_t> tensor);

    QString dataText() const override;

protected:
    Interval reachOf(std::size_t span) const override;
    void paintData(QPainter& painter, const Ink& ink) override;
    QString toolTipAt(QPoint pixel) const override;

private:
    /// The most that it could be in a span. The loss scale lowers that of a gradient.
    double limitIn(std::size_t span) const;
    void paintLimit(QPainter& painter, const Ink& ink) const;

    std::size_t m_tensor = 0;
    /// The least and the most of the limit that the axis has room for; empty if the limit is not drawn.
    Interval m_limits;
};

/// The loss scale, and the steps that the scaler skipped.
class ScaleCurve : public StepPlot {
    Q_OBJECT

public:
    ScaleCurve() { connect(this, &RowPlot::panned, this, &ScaleCurve::fitValues); }

    void setScales(watch::RecordPtr shownRecord);

    QString dataText() const override;
    QSize minimumSizeHint() const override { return {lineHeight() * 9, lineHeight() * 13 / 2}; }

protected:
    Interval reachOf(std::size_t span) const override { return record().spans[span].scale; }
    std::vector<Tick> ticksAlong(Qt::Orientation axis) const override;
    void paintData(QPainter& painter, const Ink& ink) override;
    QString toolTipAt(QPoint pixel) const override;

private:
    Index skippedIn(const Stripe& stripe) const;
};

} // namespace ts::gui
