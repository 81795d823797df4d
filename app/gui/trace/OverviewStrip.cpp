#include "app/gui/trace/OverviewStrip.h"

#include <QMouseEvent>
#include <QPainter>

namespace ts::gui {
namespace {

/// For each of `pixels` along `limits`, the mean of a load whose bins span `bounds`.
std::vector<double> meansOf(const std::vector<float>& load, const Interval& bounds, const Interval& limits,
                            int pixels) {
    const auto binAt = [&](int pixel) {
        const double share = Axis{bounds}.fractionOf(Axis{limits}.valueAt(static_cast<double>(pixel) / pixels));
        return std::clamp(share, 0.0, 1.0) * static_cast<double>(load.size());
    };
    std::vector<double> means(pixels);
    for (int pixel = 0; pixel < pixels; ++pixel) {
        const auto first = static_cast<std::ptrdiff_t>(binAt(pixel));
        const auto end = std::max(static_cast<std::ptrdiff_t>(binAt(pixel + 1)), first + 1);
        if (binAt(pixel) < binAt(pixel + 1))
            means[pixel] =
                std::reduce(load.begin() + first, load.begin() + end, 0.0) / static_cast<double>(end - first);
    }
    return means;
}

} // namespace

OverviewStrip::OverviewStrip(const std::array<Timeline*, 2>& timelines) : m_timelines(timelines) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setAccessibleName(tr("Overview"));
    setToolTip(tr("The whole trace. Drag to zoom to a part, or to move the view."));
    for (const Timeline* each : timelines)
        connect(each, &Timeline::viewChanged, this, qOverload<>(&QWidget::update));
}

std::vector<OverviewStrip::Load> OverviewStrip::loads() const {
    const auto hasGpu = [](const Timeline* each) { return !each->chart()->gpuLoad.empty(); };
    if (m_timelines[0]->chart() && m_timelines[1]->chart()) {
        const bool isOfGpu = std::ranges::all_of(m_timelines, hasGpu);
        const QString what = isOfGpu ? tr("GPU busy") : tr("host events");
        return {{tr("Baseline %1").arg(what), &Ink::baseline, m_timelines[0], isOfGpu},
                {tr("Target %1").arg(what), &Ink::target, m_timelines[1], isOfGpu}};
    }
    std::vector<Load> found;
    if (timeline().chart() && hasGpu(&timeline()))
        found.push_back({tr("GPU busy"), &Ink::faint, &timeline(), true});
    if (timeline().chart())
        found.push_back({tr("Host events"), &Ink::faint, &timeline(), false});
    return found;
}

QRect OverviewStrip::area() const {
    int left = timeline().area().left();
    for (const Load& load : loads())
        left = std::max(left,
                        timeline().area().left() + QFontMetrics(smallerFont(font())).horizontalAdvance(load.label) + 6);
    return {QPoint(left, 3), QPoint(std::max(timeline().area().right(), left + 1), height() - 3)};
}

double OverviewStrip::timeAt(double pixel) const {
    return Axis{timeline().limits()}.valueAt(std::clamp((pixel - area().left()) / area().width(), 0.0, 1.0));
}

void OverviewStrip::paint(Canvas& canvas) {
    const std::vector<Load> lines = loads();
    if (lines.empty())
        return;
    QPainter& painter = canvas.painter();
    painter.setFont(smallerFont(font()));
    const Ink ink(palette());
    const QRectF box = area();
    const auto band = [&](const Timeline& within, const Interval& times) {
        return QRectF(box.left() + std::floor(Axis{within.limits()}.fractionOf(times.low) * box.width()), box.top(),
                      std::max(std::round(times.length() / within.limits().length() * box.width()), 2.0), box.height());
    };
    const QRectF view = band(timeline(), timeline().view());
    painter.fillRect(box, blend(ink.text, ink.paper, 0.92));
    painter.fillRect(view, ink.paper);
    const double height = std::floor(box.height() / static_cast<double>(lines.size()));
    for (double top = box.top(); const Load& load : lines) {
        const Timeline& own = *load.timeline;
        if (own.range())
            painter.fillRect(band(own, *own.range()) & QRectF(box.left(), top, box.width(), height),
                             blend(ink.accent, ink.paper, 0.8));
        const std::vector<double> means = meansOf(load.isOfGpu ? own.chart()->gpuLoad : own.chart()->hostLoad,
                                                  own.chart()->bounds, own.limits(), static_cast<int>(box.width()));
        const double full = load.isOfGpu ? 1 : std::max(std::ranges::max(means), 1e-9);
        const QColor fill = blend(ink.*load.pen, ink.paper, 0.35);
        for (double left = box.left(); const double mean : means)
            painter.fillRect(QRectF(left++, top + height, 1, -std::ceil(mean / full * (height - 3))).normalized(),
                             fill);
        painter.setPen(ink.*load.pen);
        painter.drawText(QRectF(0, top, box.left() - 5, height), Qt::AlignRight | Qt::AlignVCenter, load.label);
        top += height;
    }
    painter.setPen(ink.text);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(view.adjusted(0.5, -0.5, -0.5, 0.5));
}

void OverviewStrip::mousePressEvent(QMouseEvent* event) {
    m_pressedAt = event->position().x();
    const bool holdsView = timeline().chart() && timeline().view() != timeline().limits() &&
                           timeline().view().contains(timeAt(m_pressedAt));
    m_held = holdsView ? std::optional(timeline().view()) : std::nullopt;
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
    if (!timeline().chart())
        return;
    const double from = timeAt(m_pressedAt);
    const double to = timeAt(event->position().x());
    if (m_held)
        timeline().setView({m_held->low + to - from, m_held->high + to - from});
    else if (from != to && std::abs(event->position().x() - m_pressedAt) > 2)
        timeline().setView({std::min(from, to), std::max(from, to)});
}

void OverviewStrip::mouseReleaseEvent(QMouseEvent* event) {
    const double half = timeline().view().length() / 2;
    if (timeline().chart() && std::abs(event->position().x() - m_pressedAt) <= 2)
        timeline().setView({timeAt(m_pressedAt) - half, timeAt(m_pressedAt) + half});
}

} // namespace ts::gui
