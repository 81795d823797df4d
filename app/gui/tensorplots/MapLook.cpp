#include "app/gui/tensorplots/MapLook.h"

#include "core/compare/Cells.h"

namespace ts::gui {

SliceSummary summariseSlice(const Subject& subject, const Slice& slice, DifferenceKind kind, QSize pixels,
                            const Backend& backend, const Control& control) {
    const LayerPlan plan = LayerPlan::covering(slice.whole(), slice.whole(), pixels);
    ScanRequest request{.baseline = subject.first,
                        .target = subject.second,
                        .box = slice.boxOf(plan.cells),
                        .difference = {kind},
                        .omission = subject.omission};
    request.wantsStats = true;
    request.sampleCount = SliceSummary::sampledCells;
    request.worstCount = subject.transform ? 0 : 1;
    request.pooling = slice.poolingOf(plan);
    SliceSummary summary = SliceSummary::of(backend.scan(request, control), plan);
    if (ChannelSummary& difference = summary.channels[Difference];
        subject.hasOwnError && difference.stats.nonFinite() == 0)
        difference.robust = difference.values();
    return summary;
}

QStringList scalarTexts(const ScanRequest& request) {
    const CellValues cell = shownCell(request, Baseline, 0);
    QStringList texts;
    for (std::size_t channel = 0; channel < request.channelCount(); ++channel)
        texts << shown(channelText(request, allChannels[channel], cell.values[channel]));
    return texts;
}

MapLook::MapLook(const PairView& view, const ColourChoice& choice, bool dark)
    : m_view(view), m_choice(choice),
      m_values(choice.scaleFor(*view.summary(), {false, view.slice().isVector() ? std::optional(false) : std::nullopt,
                                                 dark, view.slice().isVector()})),
      m_differences(choice.scaleFor(
          *view.summary(), {true, view.differenceKind() == DifferenceKind::Signed, dark, view.slice().isVector()})) {}

QString MapLook::scaleName() const {
    return m_choice.scale == ColourChoice::Scale::Log         ? QObject::tr("magnitude, log10 scale")
           : m_choice.scale == ColourChoice::Scale::SignedLog ? QObject::tr("value, signed log")
                                                              : QObject::tr("value");
}

void MapLook::dress(Heatmap& map, Channel place, Channel channel, const MapLayerPtr& detail) const {
    const SliceSummary& summary = *m_view.summary();
    const Subject& subject = m_view.subject();
    const Slice& slice = m_view.slice();
    const bool hasValues = place == Baseline || subject.second;
    const Stats& stats = summary.channels[channel].stats;
    map.setTitle(m_view.nameOf(channel), m_view.penOf(channel));
    map.setNote(hasValues ? QString() : subject.note);
    map.setStale(false);
    std::vector<LegendEntry> legend = nonFiniteLegend(stats);
    if (summary.worstPosition && place == Baseline)
        legend.push_back({Mark::Ring, subject.second ? QObject::tr("worst") : QObject::tr("largest")});
    if (const ColourScale& scale = channel == Difference ? m_differences : m_values;
        scale.marksClipped && !slice.isVector() && stats.finite > 0 && legend.size() < (place == Baseline ? 2U : 1U) &&
        (place != Difference || map.width() > 16 * map.fontMetrics().height()) &&
        !(scale.range.contains(stats.low) && scale.range.contains(stats.high)))
        legend.push_back({Mark::Square, QObject::tr("clipped"), &Ink::text, QColor(scale.clipColour())});
    map.setLegend(std::move(legend));
    map.setStamp(channel == Difference && stats.zeros > 0 && stats.zeros + stats.leftOut == stats.count()
                     ? QObject::tr("Identical")
                     : QString());
    map.setAxisLabels(subject.transform ? subject.transform->columnLabel
                                        : axisTitle(slice.columnAxis, map.names(Qt::Horizontal)),
                      slice.isVector()    ? scaleName()
                      : subject.transform ? subject.transform->rowLabel
                                          : axisTitle(slice.rowAxis, map.names(Qt::Vertical)));
    map.setLinePen(slice.isVector() ? std::optional(m_view.penOf(channel)) : std::nullopt);
    const bool integers = isInteger(subject.first->type()) && (!subject.second || isInteger(subject.second->type()));
    map.setContent({hasValues ? summary.overview : nullptr, detail, channel,
                    channel == Difference ? m_differences : m_values, summary.centreOf(channel), m_view.brush(),
                    integers, subject.omission.isActive()});
}

void MapLook::dress(ColourBar& bar, bool isOfDifference, int left) const {
    const Subject& subject = m_view.subject();
    if (m_view.slice().isVector())
        return bar.setScale({}, {}, left);
    QString name = m_view.nameOf(isOfDifference ? Difference : Baseline);
    if (!isOfDifference && subject.second)
        name = QObject::tr("%1 and %2").arg(name, m_view.nameOf(Target).toLower());
    if (!isOfDifference && !subject.transform)
        name += " " + m_view.slice().text();
    const ColourScale& scale = isOfDifference ? m_differences : m_values;
    if (m_choice.scale != ColourChoice::Scale::Linear)
        name += ": " + scaleName();
    if (scale.marksClipped) {
        Interval all;
        for (const Channel channel : allChannels)
            all.include((channel == Difference) == isOfDifference ? m_view.summary()->channels[channel].values()
                                                                  : Interval());
        name = (isOfDifference ? QObject::tr("Difference") : name) +
               QObject::tr(", clipped; it reaches %1").arg(shortNumber(representative(all, 0), 3));
    }
    bar.setScale(scale, name, left);
}

bool MapLook::usesRamp() const {
    return !m_view.slice().isVector() &&
           (m_values.ramp == m_choice.magnitudeRamp ||
            (m_view.subject().hasDifference() && m_differences.ramp == m_choice.magnitudeRamp));
}

int tickDigitsOf(const Slice& slice) {
    return slice.isVector() ? 7 : std::max(static_cast<int>(QString::number(slice.whole().rows - 1).size()), 3);
}

QString poolingText(const Slice& slice, const LayerPlan& plan) {
    QString text;
    if (plan.isPooled())
        text = slice.isVector()
                   ? QObject::tr("1 pixel = %1 cells").arg(groupedNumber(plan.columnsPerBucket))
                   : QObject::tr("1 pixel = %1×%2 cells").arg(plan.rowsPerBucket).arg(plan.columnsPerBucket);
    if (slice.depth() > 1)
        text += (text.isEmpty() ? QObject::tr("%1 slices pooled") : QObject::tr(" of %1 slices"))
                    .arg(groupedNumber(slice.depth()));
    return text;
}

} // namespace ts::gui
