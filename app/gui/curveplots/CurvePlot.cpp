// A curve plot's ranges and input. CurvePainting.cpp draws it, and CurveLegend.cpp has its legend.
#include "app/gui/curveplots/CurvePlot.h"

#include <QMouseEvent>

#include <numeric>
#include <set>

namespace ts::gui {
namespace {

Interval padded(const Axis& axis, double share) {
    const Interval wider{axis.valueAt(-share), axis.valueAt(1 + share)};
    return std::isfinite(wider.length()) && (axis.scale != Axis::Scale::Log || wider.low > 0) ? wider : axis.range;
}

/// A lone peak that would more than double the range flattens all the runs of a sweep, and so is left above it.
Interval withoutPeaks(const Interval& range, const Drawing::Pane& pane) {
    const double plateau = std::ranges::max_element(pane.traces, {}, &Drawing::Trace::plateau)->plateau;
    if (!(plateau > range.low))
        return range;
    Interval kept{range.low, plateau};
    for (const Drawing::Trace& trace : pane.traces)
        if (const double high = trace.line.extremes({0, trace.line.y().size()}).values.high;
            high - plateau <= plateau - range.low)
            kept.high = std::max(kept.high, high);
    return kept;
}

/// How many pixels a line passes from a point; and, to choose among noisy lines that all cover it, how far its middle
/// is.
std::pair<double, double> distanceOf(const Plot& plot, const Line& line, QPointF pixel) {
    const Interval columns{plot.toData(pixel - QPointF(2, 0)).x(), plot.toData(pixel + QPointF(2, 0)).x()};
    const auto heightOf = [&](double value) { return plot.toPixel(0, value).y(); };
    Interval heights;
    const auto include = [&heights](double height) {
        if (std::isfinite(height))
            heights.include({height, height});
    };
    for (const Line::Stretch& points : line.within(columns, false))
        if (const Interval values = line.extremes(points).values; values.low <= values.high)
            for (const double value : {values.low, values.high})
                include(heightOf(value));
    const double place = plot.toData(pixel).x();
    for (const auto& [first, end] : line.within({place, place}, true))
        if (end - first == 2)
            include(std::lerp(heightOf(line.y()[first]), heightOf(line.y()[first + 1]),
                              (place - line.x()[first]) / (line.x()[first + 1] - line.x()[first])));
    if (heights.low > heights.high)
        return {infinity, infinity};
    return {std::max({heights.low - pixel.y(), pixel.y() - heights.high, 0.0}),
            std::abs(std::midpoint(heights.low, heights.high) - pixel.y())};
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
    labelAxes();
    y().scale = isLog() ? Axis::Scale::Log : Axis::Scale::Linear;
    x().range = {};
    followView();
}

void CurvePlot::labelAxes() {
    const logs::Panel& panel = pane().panel;
    const QString scale = isLog() ? tr(" (log)") : QString();
    const QString label = shown(panel.yLabel) + scale;
    const bool isTooLong = QFontMetrics(smallFont()).horizontalAdvance(label) > area().height();
    setAxisLabels(pane().xLabel(), isTooLong && panel.yLabel == panel.title ? tr("value") + scale : label);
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
    if (m_drawing->isSweep && !m_drawing->sharesY && !m_view.on(pane().axis).zoom)
        found.values = withoutPeaks(found.values, pane());
    const Interval range = !isLog()                                   ? found.values
                           : found.leastPositive <= found.values.high ? Interval{found.leastPositive, found.values.high}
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
        m_allLines.isOld = m_liftedLines.isOld = true;
    }
    const auto isLifted = [this](const Drawing::Trace& trace) { return m_view.lifted() == trace.curve.run; };
    const std::optional<std::size_t> lifted =
        m_drawing->isSweep && std::ranges::any_of(pane().traces, isLifted) ? m_view.lifted() : std::nullopt;
    if (std::exchange(m_lifted, lifted) != lifted)
        m_liftedLines.isOld = true;
    showLegend();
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

void CurvePlot::mouseReleaseEvent(QMouseEvent* event) {
    if (const auto press = std::exchange(m_press, {});
        press && m_drawing->isSweep && (press->first - event->position()).manhattanLength() < 4) {
        const std::optional<std::size_t> run = runAt(event->position());
        m_view.pin(run == m_view.pinned() ? std::nullopt : run);
    }
}

std::optional<std::size_t> CurvePlot::runAt(QPointF pixel) const {
    std::optional<std::size_t> run;
    std::pair<double, double> least{6, infinity};
    for (const Drawing::Trace& trace : m_drawing->isSweep&& QRectF(area()).contains(pixel)
                                           ? std::span(pane().traces)
                                           : std::span<const Drawing::Trace>()) {
        if (const auto distance = distanceOf(*this, trace.leadingLine(pools()), pixel); distance <= least) {
            least = distance;
            run = trace.curve.run;
        }
    }
    return run;
}

void CurvePlot::pinNextRun(int direction) {
    std::set<std::size_t> runs;
    for (const Drawing::Trace& trace : pane().traces)
        runs.insert(trace.curve.run);
    std::vector<std::optional<std::size_t>> ring(runs.begin(), runs.end());
    ring.emplace_back(); // past the last, none is lifted
    const Index from = std::ranges::find(ring, m_lifted) - ring.begin();
    m_view.pin(ring[(from + direction + std::ssize(ring)) % std::ssize(ring)]);
}

void CurvePlot::mouseMoveEvent(QMouseEvent* event) {
    m_view.setActivePane(m_pane);
    if (!m_press)
        m_view.hover(runAt(event->position()));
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
    m_view.setActivePane(m_pane);
    if (m_drawing->isSweep && (event->key() == Qt::Key_Down || event->key() == Qt::Key_Up))
        return pinNextRun(event->key() == Qt::Key_Down ? 1 : -1);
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

void CurvePlot::resizeEvent(QResizeEvent* event) {
    if (m_drawing) {
        showLegend();
        labelAxes();
    }
    Plot::resizeEvent(event);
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
