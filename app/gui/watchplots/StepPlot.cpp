#include "app/gui/watchplots/StepPlot.h"

#include <QMouseEvent>

namespace ts::gui {

StepPlot::StepPlot() : RowPlot(Qt::Horizontal, 4, nullptr) {
    setMouseTracking(true);
}

void StepPlot::setRecord(watch::RecordPtr record) {
    m_record = std::move(record);
    setRows(m_record->end, [](std::size_t step) { return QString::number(step); });
}

std::vector<StepPlot::Stripe> StepPlot::stripes() const {
    std::vector<Stripe> all;
    if (record().spans.empty())
        return all;
    const auto edge = [this](Index step) {
        return std::round(toPixel(std::clamp(static_cast<double>(step), view().low, view().high), 1).x());
    };
    for (std::size_t span = record().spanAt(static_cast<Index>(view().low));
         span < record().spans.size() && static_cast<double>(record().spans[span].first) < view().high; ++span) {
        // A span has the pixel in which it starts, but the frame may cover the two at each end.
        const double left = std::min<double>(edge(record().spans[span].first), area().right() - 2);
        const double right = std::max({edge(record().endOf(span)), left + 1, area().left() + 3.0});
        if (!all.empty() && left < all.back().right)
            all.back() = {all.back().first, span + 1, all.back().left, std::max(all.back().right, right)};
        else
            all.push_back({span, span + 1, left, right});
    }
    return all;
}

std::optional<StepPlot::Stripe> StepPlot::stripeAt(QPointF pixel) const {
    if (!note().isEmpty() || !QRectF(area()).contains(pixel))
        return std::nullopt;
    const std::vector<Stripe> all = stripes();
    const auto found = std::ranges::upper_bound(all, pixel.x(), {}, &Stripe::right);
    return found == all.end() || found->left > pixel.x() ? std::nullopt : std::optional(*found);
}

QString StepPlot::stepsText(const Stripe& stripe) const {
    const Index first = record().spans[stripe.first].first;
    const Index last = record().spans[stripe.end - 1].last;
    return first == last ? tr("step %1").arg(first) : tr("steps %1 to %2").arg(first).arg(last);
}

QString StepPlot::peakText(const watch::Peak& peak) {
    QStringList parts;
    if (peak.finite >= 0)
        parts << shortNumber(peak.finite, 5);
    if (peak.hasInf)
        parts << "Inf";
    if (peak.hasNan)
        parts << "NaN";
    return parts.isEmpty() ? "–" : parts.join(", ");
}

watch::Peak StepPlot::peakIn(const Stripe& stripe, std::size_t tensor, bool& hasRoutineOverflow) const {
    watch::Peak largest;
    hasRoutineOverflow = false;
    for (std::size_t span = stripe.first; span < stripe.end; ++span) {
        const watch::Peak peak = record().spans[span].peakOf(tensor);
        const bool isRoutine = peak.isBroken() && record().isRoutineOverflow(span, tensor);
        hasRoutineOverflow = hasRoutineOverflow || isRoutine;
        largest.include(isRoutine ? watch::Peak{peak.finite} : peak);
    }
    return largest;
}

void StepPlot::fitValues() {
    Interval values;
    for (std::size_t span = record().spanAt(static_cast<Index>(view().low));
         span < record().spans.size() && static_cast<double>(record().spans[span].first) < view().high; ++span)
        values.include(reachOf(span));
    if (!(values.low <= values.high))
        values = {1, 1};
    const double margin = std::max(std::pow(values.high / values.low, 0.1), 1.3);
    y().scale = Axis::Scale::Log;
    y().range = {values.low / margin, values.high * margin};
}

void StepPlot::paintLine(QPainter& painter, const QPen& pen,
                         const std::function<Interval(std::size_t span)>& valuesOf) const {
    const auto heightOf = [this](double value) { return toPixel(0, std::max(value, yAxis().range.low)).y(); };
    painter.setRenderHint(QPainter::Antialiasing);
    std::optional<QPointF> previous;
    for (const Stripe& stripe : stripes()) {
        Interval values;
        for (std::size_t span = stripe.first; span < stripe.end; ++span)
            values.include(valuesOf(span));
        if (values == Interval()) {
            previous.reset();
            continue;
        }
        const watch::Span& first = record().spans[stripe.first];
        const double middle = // of its watched steps, as the others have no value
            stripe.end > stripe.first + 1 ? (stripe.left + stripe.right) / 2
                                          : toPixel(static_cast<double>(first.first + first.last + 1) / 2, 1).x();
        const QPointF top(middle, heightOf(values.high));
        // Lines are drawn one by one: Qt's stroker is very slow on a long path with a wide pen.
        painter.setPen(pen);
        if (previous)
            painter.drawLine(*previous, top);
        if (values.low < values.high)
            painter.drawLine(top, {middle, heightOf(values.low)});
        painter.setPen(
            QPen(pen.color(), stripe.right - stripe.left > 8 ? 4.5 : pen.widthF(), Qt::SolidLine, Qt::RoundCap));
        painter.drawPoint(top);
        previous = top;
    }
}

void StepPlot::paintFindingRule(QPainter& painter, const Ink& ink) const {
    if (!record().finding)
        return;
    const double across = std::floor(toPixel(static_cast<double>(record().finding->step) + 0.5, 1).x());
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(QPen(ink.text, 1, Qt::DashLine));
    painter.drawLine(QLineF(across, area().top(), across, area().bottom()));
}

void StepPlot::mouseMoveEvent(QMouseEvent* event) {
    RowPlot::mouseMoveEvent(event);
    emit said(toolTipAt(event->position().toPoint()).replace('\n', "   "));
}

void StepPlot::leaveEvent(QEvent*) {
    emit said({});
}

} // namespace ts::gui
