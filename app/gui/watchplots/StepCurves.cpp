#include "app/gui/watchplots/StepCurves.h"

namespace ts::gui {

void PeakCurve::setTensor(watch::RecordPtr shownRecord, std::optional<std::size_t> tensor) {
    m_limits = {};
    setRecord(std::move(shownRecord));
    setNote(tensor ? QString() : tr("The selected tensor's max |x| appears here"));
    if (!tensor)
        return setTitle({});
    m_tensor = *tensor;
    const watch::Watched& own = record().tensors[m_tensor];
    Interval values;
    Interval limits;
    watch::Peak all;
    bool hasOverflow = false;
    for (std::size_t span = 0; span < record().spans.size(); ++span) {
        bool isRoutine = false;
        const watch::Peak peak = peakIn({span, span + 1, 0, 0}, m_tensor, isRoutine);
        all.include(peak);
        hasOverflow = hasOverflow || isRoutine;
        if (peak.finite > 0)
            values.include({peak.finite, peak.finite});
        if (own.limit)
            limits.include({limitIn(span), limitIn(span)});
    }
    // A limit that is very far off would flatten the curve, so it is only named. That of f64 is beyond any record.
    const bool drawsLimit = limits.low < 1e39 && (values == Interval() || limits.low < values.high * 1e8);
    m_limits = drawsLimit ? Interval{limits.low, std::min(limits.high, limits.low * 1e4)} : Interval();
    fitValues();

    const bool isScaled = own.isGradient() && record().hasLossScale();
    const QString limit =
        tr("limit of %1, %2").arg(shown(own.dtype), shortNumber(own.limit.value_or(0), own.limit < 1e5 ? 5 : 2));
    std::vector<LegendEntry> legend;
    if (record().growthOf(m_tensor))
        legend.push_back({Mark::Line, tr("climb"), &Ink::target});
    if (drawsLimit)
        legend.push_back({Mark::DashedLine, isScaled ? tr("%1, over the loss scale").arg(limit) : limit, &Ink::bad});
    if (all.hasInf)
        legend.push_back({Mark::PositiveInf, "Inf"});
    if (all.hasNan)
        legend.push_back({Mark::Nan, "NaN"});
    if (hasOverflow)
        legend.push_back({Mark::LeftOut, tr("not finite in a skipped step")});
    if (record().finding)
        legend.push_back({Mark::Rule, tr("origin's step")});
    setLegend(std::move(legend));
    setTitle(shown(own.name) + (drawsLimit  ? QString()
                                : own.limit ? tr(" (far below the %1)").arg(limit)
                                            : QString(" (%1)").arg(shown(own.dtype))));
    y().label = tr("max |x| (log)");
}

Interval PeakCurve::reachOf(std::size_t span) const {
    const double value = record().spans[span].peakOf(m_tensor).finite;
    Interval values = value > 0 ? Interval{value, value} : Interval();
    if (m_limits != Interval()) {
        const double limit = std::min(limitIn(span), m_limits.high);
        values.include({limit, limit});
    }
    return values;
}

double PeakCurve::limitIn(std::size_t span) const {
    const watch::Watched& own = record().tensors[m_tensor];
    const Interval& scale = record().spans[span].scale;
    return *own.limit / (own.isGradient() && scale != Interval() ? scale.low : 1);
}

void PeakCurve::paintLimit(QPainter& painter, const Ink& ink) const {
    QPolygonF line;
    for (const Stripe& stripe : stripes()) {
        const double height = std::round(toPixel(0, limitIn(stripe.first)).y());
        if (line.isEmpty() || line.back().y() != height)
            line << QPointF(stripe.left, height) << QPointF(stripe.left, height);
        line.back().setX(stripe.right);
    }
    painter.setPen(QPen(ink.bad, 2, Qt::DashLine, Qt::FlatCap));
    painter.drawPolyline(line);
}

void PeakCurve::paintData(QPainter& painter, const Ink& ink) {
    if (m_limits != Interval())
        paintLimit(painter, ink);
    paintFindingRule(painter, ink);
    const auto valuesOf = [this](std::size_t span) {
        const double value = record().spans[span].peakOf(m_tensor).finite;
        return value < 0 ? Interval() : Interval{value, value};
    };
    paintLine(painter, QPen(ink.baseline, 1.3), valuesOf);
    if (const watch::Growth* growth = record().growthOf(m_tensor))
        paintLine(painter, QPen(ink.target, 2.2), [&](std::size_t span) {
            const Index step = record().spans[span].last;
            return step >= growth->fromStep && step <= growth->toStep ? valuesOf(span) : Interval();
        });
    std::optional<Mark> lastMark;
    double lastAcross = 0;
    for (const Stripe& stripe : stripes()) {
        bool isRoutine = false;
        const watch::Peak peak = peakIn(stripe, m_tensor, isRoutine);
        const Mark mark = peak.hasNan ? Mark::Nan : peak.hasInf ? Mark::PositiveInf : Mark::LeftOut;
        const double across = std::clamp((stripe.left + stripe.right) / 2, area().left() + 4.0, area().right() - 3.0);
        if ((peak.isBroken() || isRoutine) && (mark != lastMark || across - lastAcross > 9)) {
            drawMark(painter, mark, {across, area().top() + 6.0}, mark == Mark::LeftOut ? 5 : 8, {});
            std::tie(lastMark, lastAcross) = std::pair(mark, across);
        }
    }
}

QString PeakCurve::toolTipAt(QPoint pixel) const {
    const std::optional<Stripe> stripe = stripeAt(pixel);
    if (!stripe)
        return {};
    bool isRoutine = false;
    const watch::Peak peak = peakIn(*stripe, m_tensor, isRoutine);
    return tr("%1\nmax |x|: %2").arg(stepsText(*stripe), peakText(peak)) +
           (isRoutine ? tr("\nIt was not finite, and the scaler skipped the step") : QString());
}

QString PeakCurve::dataText() const {
    QString text = "first_step\tlast_step\tmax_abs\n";
    for (const watch::Span& span : note().isEmpty() ? std::span(record().spans) : std::span<const watch::Span>()) {
        const watch::Peak peak = span.peakOf(m_tensor);
        text += QString("%1\t%2\t%3\n")
                    .arg(span.first)
                    .arg(span.last)
                    .arg(peak.hasNan        ? "nan"
                         : peak.hasInf      ? "inf"
                         : peak.finite >= 0 ? exactNumber(peak.finite)
                                            : QString());
    }
    return text;
}

void ScaleCurve::setScales(watch::RecordPtr shownRecord) {
    setRecord(std::move(shownRecord));
    Interval scales;
    for (const watch::Span& span : record().spans)
        scales.include(span.scale);
    fitValues();
    const bool collapses = scales.low < std::min(scales.high / 16, 0.25);
    setTitle(collapses ? tr("Loss scale, which falls as far as %1").arg(shortNumber(scales.low, 2)) : tr("Loss scale"));
    y().label = tr("scale (log)");
    setLegend(
        {{Mark::Square, tr("skipped steps: %1").arg(groupedNumber(std::ssize(record().skipped))), &Ink::doubtful}});
}

std::vector<Tick> ScaleCurve::ticksAlong(Qt::Orientation axis) const {
    if (axis == Qt::Horizontal)
        return StepPlot::ticksAlong(axis);
    std::vector<Tick> ticks; // a scaler halves and doubles
    const Interval powers{std::log2(yAxis().range.low), std::log2(yAxis().range.high)};
    const int stride = qCeil(powers.length() * lineHeight() / area().height());
    for (int power = qCeil(powers.low / stride) * stride; power <= powers.high; power += stride)
        ticks.push_back({std::ldexp(1, power),
                         power >= 0 && power <= 24 ? QString::number(1 << power) : QString("2^%1").arg(power)});
    return ticks.empty() ? StepPlot::ticksAlong(axis) : ticks;
}

Index ScaleCurve::skippedIn(const Stripe& stripe) const {
    return record().skippedIn(record().spans[stripe.first].first, record().endOf(stripe.end - 1));
}

void ScaleCurve::paintData(QPainter& painter, const Ink& ink) {
    const auto edge = [this](Index step) { return std::round(toPixel(static_cast<double>(step), 1).x()); };
    const std::vector<Index>& skipped = record().skipped;
    double painted = 0;
    for (auto step = std::ranges::lower_bound(skipped, static_cast<Index>(view().low));
         step != skipped.end() && static_cast<double>(*step) < view().high; ++step) {
        const double left = std::min<double>(edge(*step), area().right() - 1);
        const double right = std::max(edge(*step + 1), left + 2);
        if (right <= std::exchange(painted, right))
            continue;
        painter.fillRect(QRectF(left, area().top(), right - left, area().height()),
                         blend(ink.doubtful, ink.paper, 0.8));
        painter.fillRect(QRectF(left, area().bottom() - 4, right - left, 5), ink.doubtful);
    }
    paintFindingRule(painter, ink);
    paintLine(painter, QPen(ink.text, 1.3), [this](std::size_t span) { return record().spans[span].scale; });
}

QString ScaleCurve::toolTipAt(QPoint pixel) const {
    const std::optional<Stripe> stripe = stripeAt(pixel);
    if (!stripe)
        return {};
    Interval scale;
    for (std::size_t span = stripe->first; span < stripe->end; ++span)
        scale.include(record().spans[span].scale);
    return tr("%1\nloss scale: %2\nskipped steps: %3")
        .arg(stepsText(*stripe), scale == Interval() ? "–"
                                 : scale.low == scale.high
                                     ? shortNumber(scale.low, 8)
                                     : tr("%1 to %2").arg(shortNumber(scale.low, 8), shortNumber(scale.high, 8)))
        .arg(skippedIn(*stripe));
}

QString ScaleCurve::dataText() const {
    QString text = "first_step\tlast_step\tleast_scale\tskipped\n";
    for (std::size_t at = 0; at < record().spans.size(); ++at) {
        const watch::Span& span = record().spans[at];
        text += QString("%1\t%2\t%3\t%4\n")
                    .arg(span.first)
                    .arg(record().endOf(at) - 1)
                    .arg(span.scale == Interval() ? QString() : exactNumber(span.scale.low))
                    .arg(skippedIn({at, at + 1, 0, 0}));
    }
    return text;
}

} // namespace ts::gui
