// A curve plot's ranges, legend and input. CurvePainting.cpp draws it.
#include "app/gui/curveplots/CurvePlot.h"

#include <QMouseEvent>

namespace ts::gui {
namespace {

Interval padded(const Axis& axis, double share) {
    const Interval wider{axis.valueAt(-share), axis.valueAt(1 + share)};
    return std::isfinite(wider.length()) && (axis.scale != Axis::Scale::Log || wider.low > 0) ? wider : axis.range;
}

} // namespace

CurvePlot::CurvePlot(CurveView& view) : m_view(view) {
    setMouseTracking(true);
    setTickDigits(7);
    connect(&view, &CurveView::changed, this, &CurvePlot::followView);
}

void CurvePlot::setPane(DrawingPtr drawing, std::size_t index) {
    m_drawing = std::move(drawing);
    m_pane = index;
    setTitle(shown(pane().panel.title));
    setLog(m_log);
}

void CurvePlot::setLog(std::optional<bool> log) {
    m_log = log;
    const logs::Panel& panel = pane().panel;
    setAxisLabels(pane().xLabel(), shown(panel.yLabel) + (isLog() ? tr(" (log)") : QString()));
    y().scale = isLog() ? Axis::Scale::Log : Axis::Scale::Linear;
    x().range = {};
    followView();
}

Interval CurvePlot::fullRange() const {
    if (pane().panel.xLabel.empty())
        return padded({drawable(m_drawing->ranges[static_cast<std::size_t>(pane().axis)])}, 0.012);
    Interval own;
    for (const Drawing::Trace& trace : pane().traces)
        own.include(trace.line.xRange());
    return padded({drawable(own)}, 0.25);
}

Interval CurvePlot::valueRange() const {
    Interval fixed;
    Line::Extremes found;
    for (const Drawing::Pane& each : m_drawing->panes) {
        if (&each != &pane() && !m_drawing->sharesY)
            continue;
        fixed.include(each.panel.yRange.value_or(Interval()));
        found.include(each.extremes(xAxis().range));
    }
    if (fixed.low < fixed.high && (!isLog() || fixed.low > 0))
        return fixed;
    const Interval range = !isLog()                             ? found.values
                           : std::isfinite(found.leastPositive) ? Interval{found.leastPositive, found.values.high}
                                                                : Interval{0.1, 1};
    return padded({drawable(range), {}, yAxis().scale}, 0.06);
}

void CurvePlot::followView() {
    if (!m_drawing)
        return;
    const std::optional<Interval>& zoom = m_view.on(pane().axis).zoom;
    if (const Interval range = zoom && pane().panel.xLabel.empty() ? keptInside(*zoom, fullRange()) : fullRange();
        range != x().range) {
        x().range = range;
        y().range = valueRange();
        m_rasterIsOld = true;
    }
    showLegend();
}

void CurvePlot::showLegend() {
    using Kind = logs::Event::Kind;
    const Ink ink(palette());
    const std::optional<double>& cursor = m_view.on(pane().axis).cursor;
    std::vector<LegendEntry> legend;
    for (const Drawing::Trace& trace : pane().traces) {
        if (trace.curve.label.empty() || trace.curve.style == logs::Curve::Style::Label)
            continue;
        QString text = fontMetrics().elidedText(shown(trace.curve.label), Qt::ElideMiddle, lineHeight() * 16);
        if (trace.line.x().empty())
            text += tr("  (has no %1)").arg(axisName(pane().axis).section(' ', 0, 0));
        else if (const std::optional<std::size_t> point = cursor ? trace.line.nearest(*cursor) : std::nullopt)
            text += "  " + shortNumber(trace.line.y()[*point], 6) +
                    (trace.smoothed ? tr(" (smoothed %1)").arg(shortNumber(trace.smoothed->y()[*point])) : QString());
        legend.push_back({trace.curve.style == logs::Curve::Style::DottedCrosses ? Mark::DashedLine : Mark::Line, text,
                          &Ink::text, curveColour(trace.colour, ink)});
    }
    const std::array<std::pair<std::optional<Kind>, LegendEntry>, 5> marks{
        {{Kind::Spike, {Mark::Diamond, tr("spike")}},
         {Kind::Restart, {Mark::Rule, tr("restart"), &Ink::faint}},
         {Kind::NonFinite, {Mark::Nan, tr("NaN or Inf")}},
         {Kind::Zero, {Mark::Square, tr("falls to 0"), &Ink::bad}},
         {std::nullopt, {Mark::Rule, tr("divergence"), &Ink::bad}}}};
    if (showsDumps())
        legend.push_back({Mark::Square, tr("dump"), &Ink::accent});
    for (const auto& mark : marks)
        if (std::ranges::any_of(pane().traces,
                                [&](const Drawing::Trace& trace) {
                                    return std::ranges::count(trace.marks, mark.first, &Drawing::Mark::kind) > 0;
                                }) &&
            !legend.empty())
            legend.push_back(mark.second);
    const auto hasDropped = [](const Drawing::Trace& trace) {
        return std::ranges::any_of(trace.marks, &Drawing::Mark::isDropped);
    };
    if (!legend.empty() && std::ranges::any_of(pane().traces, hasDropped))
        legend.push_back({Mark::Ring, tr("dropped by a restart")});
    setLegend(std::move(legend));
}

void CurvePlot::fit() {
    m_view.set(pane().axis, {{}, m_view.on(pane().axis).cursor});
}

void CurvePlot::zoomAbout(QPointF point, double factor) {
    const Interval full = fullRange();
    const Interval range = zoomed(xAxis().range, point.x(), factor, full, full.length() * 1e-7);
    m_view.set(pane().axis, {range == full ? std::nullopt : std::optional(range), m_view.on(pane().axis).cursor});
}

void CurvePlot::showPlace(double place) {
    constexpr double pointsInView = 400;
    std::size_t points = 0;
    for (const Drawing::Trace& trace : pane().traces)
        points = std::max(points, trace.line.x().size());
    const double reach =
        std::min(xAxis().range.length(), fullRange().length() * pointsInView / static_cast<double>(points)) / 2;
    const Interval range = keptInside({place - reach, place + reach}, fullRange());
    m_view.set(pane().axis, {range == fullRange() ? std::nullopt : std::optional(range), place});
}

void CurvePlot::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton)
        m_press = {event->position(), xAxis().range};
}

void CurvePlot::mouseMoveEvent(QMouseEvent* event) {
    CurveView::OnAxis state = m_view.on(pane().axis);
    if (m_press && state.zoom) {
        const Interval& start = m_press->second;
        const double shift = (m_press->first.x() - event->position().x()) / area().width() * start.length();
        state.zoom = keptInside({start.low + shift, start.high + shift}, fullRange());
    } else if (area().contains(event->pos()) && pane().panel.xLabel.empty()) {
        const double place = toData(event->position()).x();
        state.cursor.reset();
        for (const Drawing::Trace& trace : pane().traces) { // it snaps to the nearest point
            const Interval& ends = trace.line.xRange();
            const auto point =
                ends.low <= ends.high ? trace.line.nearest(std::clamp(place, ends.low, ends.high)) : std::nullopt;
            if (point && std::abs(trace.line.x()[*point] - place) < std::abs(state.cursor.value_or(infinity) - place))
                state.cursor = trace.line.x()[*point];
        }
        for (const Index step :
             showsDumps() ? m_view.dumpedSteps() : std::vector<Index>()) // and from further to a dump
            if (std::abs(toPixel(static_cast<double>(step), 1).x() - event->position().x()) < 4)
                state.cursor = step;
    }
    m_view.set(pane().axis, state);
}

void CurvePlot::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        return emit m_view.activated();
    const Line& line = pane().traces.front().line;
    const int step = event->key() == Qt::Key_Right ? 1 : event->key() == Qt::Key_Left ? -1 : 0;
    if (step == 0 || line.x().empty())
        return Plot::keyPressEvent(event);
    const std::size_t from = line.nearest(m_view.on(pane().axis).cursor.value_or(xAxis().valueAt(0.5))).value_or(0);
    const auto next = std::clamp<Index>(static_cast<Index>(from) + step, 0, std::ssize(line.x()) - 1);
    if (const double place = line.x()[next]; xAxis().range.contains(place))
        m_view.set(pane().axis, {m_view.on(pane().axis).zoom, place});
    else
        showPlace(place);
}

void CurvePlot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && m_drawing)
        setLog(m_log);
    Plot::changeEvent(event);
}

QString CurvePlot::dataText() const {
    QString text = "curve\t" + xAxis().label + "\tvalue\n";
    for (const Drawing::Trace& trace : pane().traces)
        for (const Line::Stretch& points : trace.line.within(xAxis().range, false))
            for (std::size_t point = points.first; point < points.end; ++point)
                text += QString::number(&trace - pane().traces.data() + 1) + ' ' + shown(trace.curve.label) + '\t' +
                        exactNumber(trace.line.x()[point]) + '\t' + exactNumber(trace.line.y()[point]) + '\n';
    return text;
}

} // namespace ts::gui
