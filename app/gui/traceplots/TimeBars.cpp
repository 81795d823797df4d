#include "app/gui/traceplots/TimeBars.h"

#include "app/gui/traceplots/Description.h"
#include "core/tables/TextTable.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <map>

namespace ts::gui {
namespace {

using namespace traces;

/// A module's own time is without that of the modules inside it.
std::vector<Nanos> ownTimesByName(const Layers& layers, bool isOnGpu) {
    std::vector<Nanos> times(layers.names.size());
    for (const LayerRow& row : layers.rows) {
        const Nanos time = row.isKernel ? 0 : isOnGpu ? row.gpu : row.cpu;
        addTo(times[row.name], time);
        if (row.parent != none)
            addTo(times[layers.rows[row.parent].name], -time);
    }
    return times;
}

} // namespace

Shares::Shares(const std::vector<StudyPtr>& studies, TableKind kind) : table(kind), sides(studies.size()) {
    isOnGpu = kind == TableKind::Kernels || std::ranges::any_of(studies, [](const StudyPtr& study) {
                  return study->phase || !study->profile->overview.gpus.empty();
              });
    std::map<std::string_view, std::array<Nanos, 2>> times;
    for (std::size_t side = 0; side < sides; ++side) {
        const Study& study = *studies[side];
        if (kind == TableKind::Ops) {
            for (const OpRow& row : study.ops)
                times[row.name][side] = isOnGpu ? row.selfGpu : row.selfCpu;
        } else if (kind == TableKind::Kernels) {
            for (const KernelRow& row : study.kernels)
                times[row.name][side] = row.gpu;
        } else {
            const Layers& layers = kind == TableKind::Modules ? *study.modules : *study.summary;
            for (std::size_t name = 0; const Nanos time : ownTimesByName(layers, isOnGpu))
                times[layers.names[name++]][side] = std::max<Nanos>(time, 0);
        }
    }
    for (const auto& [name, pair] : times)
        if (pair[0] > 0 || pair[1] > 0)
            all.push_back({std::string(name), pair});
    std::ranges::stable_sort(all, std::greater(), [](const Share& share) {
        return std::pair(std::abs(share.times[1] - share.times[0]), share.times[0]);
    });
}

void TimeBars::setShares(Shares shares, const std::vector<std::pair<QString, Pen>>& sides) {
    m_shares = std::move(shares);
    m_sides = sides;
    std::vector<LegendEntry> legend;
    legend.reserve(sides.size());
    for (const auto& [name, pen] : sides) {
        legend.push_back({Mark::Square,
                          sides.size() == 1       ? fontMetrics().elidedText(name, Qt::ElideMiddle, lineHeight() * 9)
                          : pen == &Ink::baseline ? tr("baseline")
                                                  : tr("target"),
                          pen});
    }
    setLegend(std::move(legend));
    const QString what = m_shares.table == TableKind::Ops       ? tr("operator")
                         : m_shares.table == TableKind::Kernels ? tr("kernel")
                                                                : tr("module");
    setTitle((m_shares.sides > 1 ? tr("Largest changes by %1") : tr("Time by %1")).arg(what));
    setNote(m_shares.all.empty() ? tr("No %1 takes any time here").arg(what) : QString());
    setStale(false);
    follow();
}

void TimeBars::follow() {
    y().range = {}; // no ticks
    double longest = 1;
    m_namesWidth = 0;
    for (std::size_t bar = 0; bar < barCount(); ++bar) {
        const Shares::Share& share = m_shares.all[bar];
        longest = std::max<double>(longest, std::ranges::max(share.times));
        m_namesWidth =
            std::max(m_namesWidth, QFontMetrics(smallFont()).horizontalAdvance(shown(briefName(share.name)).left(400)));
    }
    const TimeUnit unit = timeUnitFor(longest);
    m_unit = unit.nanoseconds;
    const double room = QFontMetrics(smallFont()).horizontalAdvance("+88.8 ms  ");
    x().range = {0, longest / m_unit / std::max(1 - room / area().width(), 0.3)};
    setAxisLabels(tr("own %1 time [%2]").arg(m_shares.isOnGpu ? "GPU" : "CPU", unit.name), {});
}

QRect TimeBars::area() const {
    QRect box = Plot::area();
    box.setLeft(note().isEmpty() ? std::min(width() * 2 / 5, m_namesWidth + 15) : 10);
    return box;
}

std::size_t TimeBars::barCount() const {
    return std::min<std::size_t>(m_shares.all.size(), area().height() / (QFontMetrics(smallFont()).height() + 2));
}

QRectF TimeBars::rowOf(std::size_t bar) const {
    const int height = std::min(area().height() / static_cast<int>(barCount()), lineHeight() * 2);
    return QRectF(area().left(), area().top() + bar * height, area().width(), height);
}

QString TimeBars::amountOf(const Shares::Share& share) const {
    const Nanos change = share.times[1] - share.times[0];
    return m_shares.sides == 1 ? timeText(share.times[0]) : (change > 0 ? "+" : "") + timeText(change);
}

void TimeBars::paintData(QPainter& painter, const Ink& ink) {
    painter.setPen(ink.text);
    for (std::size_t bar = 0; bar < barCount(); ++bar) {
        const Shares::Share& share = m_shares.all[bar];
        const QRectF row = rowOf(bar);
        const double thickness = std::floor((row.height() - 4) / m_shares.sides);
        double end = row.left();
        for (std::size_t side = 0; side < m_shares.sides; ++side) {
            const double length =
                share.times[side] == 0 ? 0 : std::max(toPixel(share.times[side] / m_unit, 0).x() - row.left(), 1.0);
            painter.fillRect(QRectF(row.left(), row.top() + 2 + side * thickness, length, thickness),
                             ink.*m_sides[side].second);
            end = std::max(end, row.left() + length);
        }
        painter.drawText(QRectF(end + 4, row.top(), row.width(), row.height()), Qt::AlignVCenter, amountOf(share));
    }
}

void TimeBars::paintOverlay(Canvas& canvas, const Ink& ink) {
    QPainter& painter = canvas.painter();
    painter.setPen(ink.text);
    for (std::size_t bar = 0; bar < barCount(); ++bar) {
        const QRectF place(8, rowOf(bar).top(), area().left() - 13, rowOf(bar).height());
        painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(shown(briefName(m_shares.all[bar].name)), Qt::ElideMiddle,
                                                          static_cast<int>(place.width())));
    }
}

bool TimeBars::event(QEvent* event) {
    if (event->type() == QEvent::Resize)
        follow();
    if (event->type() != QEvent::ToolTip)
        return Plot::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    for (std::size_t bar = 0; bar < barCount(); ++bar)
        if (help->y() >= rowOf(bar).top() && help->y() < rowOf(bar).bottom())
            text = amountOf(m_shares.all[bar]) + "  " + shown(m_shares.all[bar].name);
    QToolTip::showText(help->globalPos(), plainToolTip(text), this);
    return true;
}

QString TimeBars::dataText() const {
    Table table{.columns = {{.key = "name", .cell = [this](std::size_t row) { return Cell(m_shares.all[row].name); }}},
                .rows = allRows(m_shares.all.size())};
    for (std::size_t side = 0; side < m_shares.sides; ++side)
        table.columns.push_back(
            {.key = m_shares.sides == 1 ? "time_us"
                    : side == 0         ? "baseline_us"
                                        : "target_us",
             .cell = [this, side](std::size_t row) { return Cell(micros(m_shares.all[row].times[side])); }});
    return QString::fromStdString(tsvText(table));
}

} // namespace ts::gui
