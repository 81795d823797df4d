#pragma once

#include "app/gui/watchplots/StepPlot.h"

namespace ts::gui {

/// One tensor's max |x| over the steps, below the limit of its dtype.
class PeakCurve : public StepPlot {
    Q_OBJECT

public:
    void setTensor(watch::RecordPtr shownRecord, std::optional<std::size_t> tensor);

    QString dataText() const override;

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    QString toolTipAt(QPoint pixel) const override;

private:
    /// The most that it could be in a span. The loss scale lowers that of a gradient.
    double limitIn(std::size_t span) const;
    void paintLimit(QPainter& painter, const Ink& ink) const;

    std::size_t m_tensor = 0;
    bool m_drawsLimit = false;
};

/// The loss scale, and the steps that the scaler skipped.
class ScaleCurve : public StepPlot {
    Q_OBJECT

public:
    void setScales(watch::RecordPtr shownRecord);

    QString dataText() const override;
    QSize minimumSizeHint() const override { return {lineHeight() * 9, lineHeight() * 13 / 2}; }

protected:
    std::vector<Tick> ticksAlong(Qt::Orientation axis) const override;
    void paintData(QPainter& painter, const Ink& ink) override;
    QString toolTipAt(QPoint pixel) const override;

private:
    Index skippedIn(const Stripe& stripe) const;
};

} // namespace ts::gui
