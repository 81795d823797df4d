#include "app/gui/tensorplots/ChannelPlot.h"

#include <QPainter>

namespace ts::gui {

ChannelPlot::ChannelPlot(Viewport& viewport) : m_viewport(viewport) {
    setTitle(tr("Largest in each channel"));
    setTickDigits(6);
    x().scale = Axis::Scale::Cells;
    connect(&viewport, &Viewport::viewChanged, this, &ChannelPlot::followView);
    connect(this, &Plot::resized, this, &ChannelPlot::followView);
    followView();
}

void ChannelPlot::setStudy(std::shared_ptr<const RotationStudy> study, std::array<Pen, 2> pens) {
    m_study = std::move(study);
    m_pens = pens;
    const Index run = m_study->before.channelsPerMax;
    setTitle(run == 1 ? tr("Largest in each channel") : tr("Largest in each %1 channels").arg(run));
    setLegend({{Mark::Square, tr("original"), pens[0]}, {Mark::Line, tr("rotated"), pens[1]}});
    const double top = std::max(m_study->before.absMax, m_study->after.absMax);
    y().range = {0, top > 0 ? std::min(top * 1.15, std::numeric_limits<double>::max()) : 1};
    followView();
}

void ChannelPlot::followView() {
    x().range = m_viewport.across();
    const Index step = channelsPerBar();
    setAxisLabels(step > 1 ? tr("channel (a bar is the largest of %1)").arg(groupedNumber(step)) : tr("channel"),
                  tr("max |x|"));
}

Index ChannelPlot::channelsPerBar() const {
    const Index run = m_study ? m_study->before.channelsPerMax : 1;
    return std::max<Index>(divideUp(m_viewport.visible().columns, area().width() * run), 1) * run;
}

void ChannelPlot::zoomAbout(QPointF point, double factor) {
    m_viewport.setView(
        zoomed(m_viewport.across(), point.x(), factor, {0, static_cast<double>(m_viewport.whole().columns)}, 2),
        m_viewport.down());
}

void ChannelPlot::paintData(QPainter& painter, const Ink& ink) {
    if (!m_study)
        return;
    const CellRect visible = m_viewport.visible();
    const Index end = std::min(visible.column + visible.columns, m_study->plan.dim);
    const Index run = m_study->before.channelsPerMax;
    const Index step = channelsPerBar();
    for (const bool after : {false, true}) {
        const std::vector<double>& maxima = (after ? m_study->after : m_study->before).channelMax;
        std::optional<double> previous;
        for (Index first = visible.column / step * step; first < end; first += step) {
            const double largest = *std::max_element(
                maxima.begin() + first / run, maxima.begin() + std::min((first + step) / run, std::ssize(maxima)));
            const QRectF bar(toPixel(static_cast<double>(first), largest),
                             toPixel(static_cast<double>(first + step), 0));
            if (after) // a stepped line
                for (const QRectF& part : {QRectF(bar.topLeft(), bar.topRight()),
                                           QRectF(bar.topLeft(), QPointF(bar.left(), previous.value_or(bar.top())))})
                    painter.fillRect(part.normalized().adjusted(-0.5, -0.5, 0.5, 0.5), ink.*m_pens[1]);
            else
                painter.fillRect(bar.adjusted(0, 0, bar.width() > 4 ? -1 : 0, 0),
                                 blend(ink.*m_pens[0], ink.paper, 0.35));
            previous = bar.top();
        }
    }
    paintTopChannel(painter, ink);
}

void ChannelPlot::paintTopChannel(QPainter& painter, const Ink& ink) const {
    const Index channel = m_study->before.channels[0].channel;
    const double middle = static_cast<double>(channel) + 0.5;
    if (m_study->before.absMax == 0 || !xAxis().range.contains(middle))
        return;
    const QPointF tip = toPixel(middle, m_study->before.absMax);
    drawMark(painter, Mark::Diamond, tip, 7, ink.*m_pens[0]);
    const QString text = tr("channel %1").arg(channel);
    const int width = painter.fontMetrics().horizontalAdvance(text);
    painter.setPen(ink.text);
    painter.drawText(QPointF(tip.x() + width + 8 < area().right() ? tip.x() + 6 : tip.x() - 6 - width,
                             std::max<double>(tip.y() - 2, area().top() + painter.fontMetrics().ascent())),
                     text);
}

QString ChannelPlot::dataText() const {
    if (!m_study)
        return {};
    const Index run = m_study->before.channelsPerMax;
    QString text = QString(run == 1 ? "channel" : "first channel") + "\toriginal\trotated\n";
    const CellRect visible = m_viewport.visible();
    for (Index at = visible.column / run; at * run < std::min(visible.column + visible.columns, m_study->plan.dim);
         ++at)
        text += QString::number(at * run) + '\t' + exactNumber(m_study->before.channelMax[at]) + '\t' +
                exactNumber(m_study->after.channelMax[at]) + '\n';
    return text;
}

} // namespace ts::gui
