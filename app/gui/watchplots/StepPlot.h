#pragma once

#include "app/gui/plots/RowPlot.h"
#include "core/watch/Record.h"

namespace ts::gui {

/// A plot over the optimiser steps of a watched run.
class StepPlot : public RowPlot {
    Q_OBJECT

public:
    StepPlot();

signals:
    /// What is under the pointer.
    void said(const QString& text);

protected:
    /// Spans `first` to `end`, which are drawn from `left` to `right` in logical pixels.
    struct Stripe {
        std::size_t first;
        std::size_t end;
        double left;
        double right;
    };

    void setRecord(watch::RecordPtr record);
    const watch::Record& record() const { return *m_record; }
    /// All the spans in view, those that would be thinner than a pixel together.
    std::vector<Stripe> stripes() const;
    std::optional<Stripe> stripeAt(QPointF pixel) const;
    /// "step 4", or "steps 128 to 255".
    QString stepsText(const Stripe& stripe) const;
    /// A value for a readout, with any NaN or infinity among them.
    static QString peakText(const watch::Peak& peak);
    /// The largest of a tensor. A gradient that overflowed as the scaler means it to does not count as broken.
    watch::Peak peakIn(const Stripe& stripe, std::size_t tensor, bool& hasRoutineOverflow) const;

    /// The values that a log axis needs room for in a span.
    virtual Interval reachOf(std::size_t) const { return {}; }
    /// Gives a log axis the range of the spans in view.
    void fitValues();
    /// A line through the extremes of each stripe. It breaks where they are empty.
    void paintLine(QPainter& painter, const QPen& pen, const std::function<Interval(std::size_t span)>& valuesOf) const;
    void paintFindingRule(QPainter& painter, const Ink& ink) const;

    std::size_t foremostOf(std::size_t first, std::size_t) const override { return first; }
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    watch::RecordPtr m_record = std::make_shared<const watch::Record>();
};

} // namespace ts::gui
