#include "app/gui/tensorplots/RangePlot.h"

#include <QPainter>

namespace ts::gui {
namespace {

void include(MagnitudeRange& total, const MagnitudeRange& other) {
    total.runs[0].include(other.runs[0]);
    total.runs[1].include(other.runs[1]);
    total.nonFinite = total.nonFinite || other.nonFinite;
}

QString spanText(const MagnitudeRange::Span& span, const QString& between) {
    const auto number = [&](float exponent) {
        return span.low <= span.high ? shortNumber(std::pow(10.0, exponent)) : "–";
    };
    return number(span.low) + between + number(span.high);
}

} // namespace

RangePlot::RangePlot(QWidget* parent) : RowPlot(Qt::Vertical, 12, parent) {
    setTitle(tr("Magnitudes"));
    setAxisLabels(tr("magnitude (log)"), tr("# in execution order"));
    x().scale = Axis::Scale::Exponents;
}

void RangePlot::setRanges(Ranges ranges, DType format, QStringList runs, std::function<QString(std::size_t)> nameOf) {
    m_ranges = std::move(ranges);
    m_format = format;
    m_runs = std::move(runs);
    m_listed.resize(m_ranges->size(), 1);
    const FormatRange limits(*infoOf(format).format);
    m_limits = {std::log10(limits.flushesUpTo), std::log10(limits.normalFrom), std::log10(limits.overflowsFrom)};

    MagnitudeRange all;
    for (const MagnitudeRange& range : *m_ranges)
        include(all, range);
    // The format's own range keeps most of the width, and bars that reach far beyond it run off the edge.
    const double width = m_limits[2] - m_limits[0];
    x().range = {m_limits[0] - 0.22 * width, m_limits[2] + 0.26 * width};
    // But bf16's is so wide that it would leave the bars a sliver.
    all.runs[0].include(all.runs[1]);
    if (const MagnitudeRange::Span& used = all.runs[0];
        format == DType::BF16 && used.low <= used.high && used.low < x().range.high && used.high > x().range.low)
        x().range = {std::max<double>(x().range.low, used.low - 1), std::min<double>(x().range.high, used.high + 3)};
    std::vector<LegendEntry> legend{{Mark::Square, m_runs.front(), &Ink::baseline}};
    if (m_runs.size() > 1)
        legend.push_back({Mark::Square, m_runs.back(), &Ink::target});
    if (all.nonFinite)
        legend.push_back({Mark::Nan, tr("NaN or Inf")});
    setLegend(std::move(legend));
    setTickDigits(std::max(static_cast<int>(QString::number(m_ranges->size()).size()), 3));
    setRows(m_ranges->size(), std::move(nameOf));
}

void RangePlot::setListed(const std::vector<std::size_t>& rows) {
    std::ranges::fill(m_listed, 0);
    for (const std::size_t row : rows)
        if (row < m_listed.size())
            m_listed[row] = 1;
    update();
}

std::size_t RangePlot::foremostOf(std::size_t first, std::size_t end) const {
    const auto salience = [this](std::size_t row) {
        const MagnitudeRange& range = (*m_ranges)[row];
        return std::tuple(m_listed[row], range.nonFinite, std::max(range.runs[0].high, range.runs[1].high));
    };
    std::size_t best = first;
    for (std::size_t row = first; row < end; ++row)
        best = salience(row) > salience(best) ? row : best;
    return best;
}

void RangePlot::paintZones(QPainter& painter, const Ink& ink) const {
    const QRectF box = area();
    const auto edgeAt = [&](double exponent) { return std::clamp(toPixel(exponent, 0).x(), box.left(), box.right()); };
    const std::array edges{box.left(), edgeAt(m_limits[0]), edgeAt(m_limits[1]), edgeAt(m_limits[2]), box.right()};
    const std::array colours{blend(ink.paper, ink.text, 0.12), blend(ink.paper, ink.doubtful, 0.13), ink.paper,
                             blend(ink.paper, ink.bad, 0.14)};
    const std::array names{tr("to zero"), tr("subnormal"), tr("fits %1").arg(shown(nameOf(m_format))), tr("overflow")};
    for (std::size_t zone = 0; zone < names.size(); ++zone) {
        const QRectF band(QPointF(std::round(edges[zone]), box.top() - lineHeight()),
                          QPointF(std::round(edges[zone + 1]), box.bottom()));
        painter.fillRect(band, colours[zone]);
        painter.save();
        painter.setClipping(false);
        const QRectF caption(band.topLeft(), QSizeF(band.width(), lineHeight()));
        painter.fillRect(caption, colours[zone]);
        painter.setPen(ink.text);
        const auto fits = [&](const QString& name) {
            return painter.fontMetrics().horizontalAdvance(name) <= band.width() + 8;
        };
        if (const QString name = zone == 1 && !fits(names[zone]) ? tr("subn.") : names[zone]; fits(name))
            painter.drawText(caption.translated(0, -2), Qt::AlignCenter | Qt::TextDontClip, name);
        painter.restore();
    }
}

void RangePlot::paintBar(QPainter& painter, const Ink& ink, const MagnitudeRange& range, const QRectF& slot,
                         double fade) const {
    const auto runs = static_cast<std::size_t>(m_runs.size());
    const double height = std::min((slot.height() - (slot.height() >= 5 ? 1 : 0)) / static_cast<double>(runs), 9.0);
    const double limit = toPixel(m_limits[2], 0).x();
    for (std::size_t run = 0; run < runs; ++run) {
        const MagnitudeRange::Span& span = range.runs[run];
        if (span.low > span.high)
            continue;
        const auto place = [&](float exponent) {
            return std::clamp(toPixel(exponent, 0).x(), slot.left() + 2, slot.right() - 2);
        };
        QRectF bar(place(span.low) - 1,
                   slot.center().y() + height * (static_cast<double>(run) - static_cast<double>(runs) / 2), 0, height);
        bar.setRight(place(span.high) + 1);
        painter.fillRect(bar, blend(run == 0 ? ink.baseline : ink.target, ink.paper, std::max(fade, 0.2)));
        if (span.high >= static_cast<float>(m_limits[2])) { // a tenth too large would not show at its true size
            bar.setLeft(std::max(bar.left(), limit));
            bar.setRight(std::max(bar.right(), limit + 4));
            painter.fillRect(bar.adjusted(0, -1, 0, 1), blend(ink.bad, ink.paper, fade));
        }
    }
}

void RangePlot::paintData(QPainter& painter, const Ink& ink) {
    paintZones(painter, ink);
    const QRectF box = area();
    const auto slotOf = [&](std::size_t row, std::size_t count) {
        const double top = toPixel(0, static_cast<double>(row)).y();
        return QRectF(box.left(), top, box.width(), toPixel(0, static_cast<double>(row + count)).y() - top);
    };
    const std::size_t step = rowsPerBar();
    double lastMark = -infinity;
    for (auto first = static_cast<std::size_t>(yAxis().range.low) / step * step;
         first < m_ranges->size() && static_cast<double>(first) < yAxis().range.high; first += step) {
        std::array<MagnitudeRange, 2> folded; // of the faded rows, and of the listed ones
        for (std::size_t row = first; row < std::min(first + step, m_ranges->size()); ++row)
            include(folded[m_listed[row]], (*m_ranges)[row]);
        const QRectF slot = slotOf(first, step);
        paintBar(painter, ink, folded[0], slot, 0.82);
        paintBar(painter, ink, folded[1], slot, 0);
        if ((folded[0].nonFinite || folded[1].nonFinite) && slot.center().y() > lastMark + 8) {
            lastMark = std::clamp(slot.center().y(), box.top() + 4, box.bottom() - 4);
            painter.setOpacity(folded[1].nonFinite ? 1 : 0.25);
            drawMark(painter, Mark::Nan, {box.right() - 7, lastMark}, 8, {});
            painter.setOpacity(1);
        }
    }
    if (selected()) {
        painter.setPen(ink.text);
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(slotOf(*selected(), 1).adjusted(-1, -1.5, 1, 1));
    }
}

QString RangePlot::toolTipAt(QPoint pixel) const {
    const std::optional<std::size_t> row = rowAt(pixel);
    if (!row)
        return {};
    QString text = rowName(*row);
    for (int run = 0; run < m_runs.size(); ++run)
        text += '\n' + m_runs[run] + ": " + spanText((*m_ranges)[*row].runs[run], tr(" to "));
    return text;
}

QString RangePlot::dataText() const {
    QString text = QString("row\t%1 from\t%1 to\t%2 from\t%2 to\n").arg(m_runs.front(), m_runs.value(1, "fp16"));
    for (auto row = static_cast<std::size_t>(yAxis().range.low);
         row < m_ranges->size() && static_cast<double>(row) < yAxis().range.high; ++row)
        text += QString("%1\t%2\t%3\n")
                    .arg(QString::number(row), spanText((*m_ranges)[row].runs[0], "\t"),
                         spanText((*m_ranges)[row].runs[1], "\t"));
    return text;
}

} // namespace ts::gui
