#include "app/gui/trace/OverviewStrip.h"

#include <QMouseEvent>
#include <QPainter>

namespace ts::gui {

OverviewStrip::OverviewStrip(Timeline& timeline) : m_timeline(timeline) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setAccessibleName(tr("Overview"));
    setToolTip(tr("The whole trace. Drag to zoom to a part, or to move the view."));
    connect(&timeline, &Timeline::viewChanged, this, qOverload<>(&QWidget::update));
}

QRect OverviewStrip::area() const {
    const int left =
        m_timeline.area().left() + QFontMetrics(smallerFont(font())).horizontalAdvance(tr("Host events")) + 6;
    return {QPoint(left, 3), QPoint(std::max(m_timeline.area().right(), left + 1), height() - 3)};
}

double OverviewStrip::timeAt(double pixel) const {
    return Axis{m_timeline.chart()->bounds}.valueAt(std::clamp((pixel - area().left()) / area().width(), 0.0, 1.0));
}

void OverviewStrip::paintEvent(QPaintEvent*) {
    const ChartPtr& chart = m_timeline.chart();
    if (!chart)
        return;
    QPainter painter(this);
    painter.setFont(smallerFont(font()));
    const Ink ink(palette());
    const QRectF box = area();
    const auto band = [&](const Interval& times) {
        const Axis axis{chart->bounds};
        return QRectF(box.left() + std::floor(axis.fractionOf(times.low) * box.width()), box.top(),
                      std::max(std::round(times.length() / chart->bounds.length() * box.width()), 2.0), box.height());
    };
    painter.fillRect(box, blend(ink.text, ink.paper, 0.92));
    painter.fillRect(band(m_timeline.view()), ink.paper);
    if (m_timeline.range())
        painter.fillRect(band(*m_timeline.range()), blend(ink.accent, ink.paper, 0.8));
    const double height = chart->gpuLoad.empty() ? box.height() : std::floor(box.height() / 2);
    const auto paintLoad = [&](const std::vector<float>& load, double top, const QString& label, bool isShare) {
        std::vector<double> means(area().width());
        for (std::size_t pixel = 0; pixel < means.size(); ++pixel) {
            const std::size_t first = pixel * load.size() / means.size();
            const std::size_t end = std::max((pixel + 1) * load.size() / means.size(), first + 1);
            means[pixel] = std::reduce(load.begin() + first, load.begin() + end) / (end - first);
        }
        const double full = isShare ? 1 : std::max(std::ranges::max(means), 1e-9);
        for (std::size_t pixel = 0; pixel < means.size(); ++pixel)
            painter.fillRect(QRectF(box.left() + pixel, top + height, 1, -std::ceil(means[pixel] / full * (height - 3)))
                                 .normalized(),
                             blend(ink.text, ink.paper, 0.55));
        painter.setPen(ink.faint);
        painter.drawText(QRectF(0, top, box.left() - 5, height), Qt::AlignRight | Qt::AlignVCenter, label);
    };
    if (!chart->gpuLoad.empty())
        paintLoad(chart->gpuLoad, box.top(), tr("GPU busy"), true);
    paintLoad(chart->hostLoad, box.bottom() - height, tr("Host events"), false);
    painter.setPen(ink.text);
    painter.drawRect(band(m_timeline.view()).adjusted(0.5, -0.5, -0.5, 0.5));
}

void OverviewStrip::mousePressEvent(QMouseEvent* event) {
    m_pressedAt = event->position().x();
    const bool holdsView = m_timeline.chart() && m_timeline.view() != m_timeline.chart()->bounds &&
                           m_timeline.view().contains(timeAt(m_pressedAt));
    m_held = holdsView ? std::optional(m_timeline.view()) : std::nullopt;
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
    if (!m_timeline.chart())
        return;
    const double from = timeAt(m_pressedAt);
    const double to = timeAt(event->position().x());
    if (m_held)
        m_timeline.setView({m_held->low + to - from, m_held->high + to - from});
    else if (from != to && std::abs(event->position().x() - m_pressedAt) > 2)
        m_timeline.setView({std::min(from, to), std::max(from, to)});
}

void OverviewStrip::mouseReleaseEvent(QMouseEvent* event) {
    const double half = m_timeline.view().length() / 2;
    if (m_timeline.chart() && std::abs(event->position().x() - m_pressedAt) <= 2)
        m_timeline.setView({timeAt(m_pressedAt) - half, timeAt(m_pressedAt) + half});
}

} // namespace ts::gui
