#include "app/gui/tensorview/DistributionPanel.h"

namespace ts::gui {
namespace {

constexpr int binCount = 81; // odd, so that zero is in the middle of a bin of the signed difference

Interval valueRange(const std::array<Stats, 3>& stats) {
    return drawable(
        {std::min(stats[Baseline].low, stats[Target].low), std::max(stats[Baseline].high, stats[Target].high)});
}

Interval differenceRange(const std::array<Stats, 3>& stats, DifferenceKind kind) {
    const double reach = stats[Difference].largestMagnitude() > 0 ? stats[Difference].largestMagnitude() : 1;
    return {kind == DifferenceKind::Signed ? -reach : 0, reach};
}

/// A little more than the bins, so that the outermost do not hide in the frame.
Interval withMargin(const Interval& range) {
    const Interval wider{std::lerp(range.low, range.high, -0.02), std::lerp(range.low, range.high, 1.02)};
    return std::isfinite(wider.low) && std::isfinite(wider.high) ? wider : range;
}

QString spanText(const Interval& range) {
    return QObject::tr("%1 to %2").arg(shortNumber(range.low, 3), shortNumber(range.high, 3));
}

} // namespace

DistributionPanel::DistributionPanel(Session& session, PairView& view, Qt::Orientation plotsRun)
    : m_session(session), m_view(view),
      m_plots(new QBoxLayout(plotsRun == Qt::Horizontal ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom)),
      m_scope(comboBox("scope", {tr("slice"), tr("tensor")}, tr("What the histograms count"))),
      m_regionChip(toolButton("regionChip", {}, tr("Clear the region (Esc)"))),
      m_brushChip(toolButton("brushChip", {}, tr("Clear the brush (Esc)"))), m_wholeJob(session.jobs(), handlers()),
      m_regionJob(session.jobs(), handlers()), m_brushJob(session.jobs(), session.logging(&view)) {
    QVBoxLayout* layout = tightColumn(this);
    QHBoxLayout* heading = row({m_scope, m_caption, nullptr});
    layout->addLayout(heading);
    for (QToolButton* chip : {m_regionChip, m_brushChip})
        plotsRun == Qt::Horizontal ? heading->addWidget(chip) : layout->addWidget(chip);
    layout->addLayout(m_plots, 1);
    for (Plot* plot : plots())
        m_plots->addWidget(plot, 10);
    if (plotsRun == Qt::Vertical) {
        for (Plot* plot : {m_values, m_differences})
            plot->setMinimumHeight(fontMetrics().height() * 29 / 4);

        m_density->setMinimumHeight(fontMetrics().height() * 21 / 2);
    }
    for (QToolButton* chip : {m_regionChip, m_brushChip}) {
        chip->setMinimumWidth(fontMetrics().height() * 5);
        chip->setMaximumHeight(m_scope->sizeHint().height());
        chip->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    }
    m_values->setObjectName("valueHistogram");
    m_differences->setObjectName("differenceHistogram");
    m_density->setObjectName("densityPlot");
    m_stats->setObjectName("statistics");
    m_values->setTitle(tr("Values"));
    m_differences->setTitle(tr("Difference"));
    m_density->setTitle(tr("Target against baseline"));
    m_density->setAxisLabels(tr("baseline"), tr("target"));
    m_density->setTickDigits(6);
    m_stats->setTitle(tr("Statistics"));

    connectPlots();
    connect(m_scope, &QComboBox::currentIndexChanged, this, &DistributionPanel::invalidate);
    connect(m_regionChip, &QToolButton::clicked, this, [this] { m_view.viewport().setRegion({}); });
    connect(m_brushChip, &QToolButton::clicked, this, [this] { m_view.setBrush({}); });
    connect(&view, &PairView::cellsChanged, this, &DistributionPanel::invalidate);
    connect(&view, &PairView::summaryChanged, this, &DistributionPanel::countWhole);
    connect(&view, &PairView::brushChanged, this, &DistributionPanel::countBrushed);
    connect(&view.viewport(), &Viewport::regionChanged, this, &DistributionPanel::countRegion);
    invalidate();
}

LatestJob::Handlers DistributionPanel::handlers() {
    return {.failed =
                [this](const Problem& problem) {
                    m_session.problems().add(&m_view, problem);
                    showNote(tr("Could not be read"));
                },
            .cancelled = [this] { showNote(tr("Not computed")); }};
}

void DistributionPanel::connectPlots() {
    using enum Brush::Kind;
    for (const auto& [plot, kind] : std::initializer_list<std::pair<BinnedPlot*, Brush::Kind>>{
             {m_values, Values}, {m_differences, Differences}, {m_density, Joint}}) {
        const Brush::Kind own = kind;
        connect(plot, &BinnedPlot::brushed, this, [this, own](Interval across, Interval up) {
            m_view.setBrush(Brush{own, across, own == Joint ? up : Interval()});
        });
        connect(plot, &BinnedPlot::brushCleared, this, [this] { m_view.setBrush({}); });
        connect(plot, &BinnedPlot::rangeRequested, this, [this, own](const std::optional<Interval>& range) {
            if (!m_whole)
                return;
            const Interval full = own == Differences ? differenceRange(m_whole->scan.stats, m_view.differenceKind())
                                                     : valueRange(m_whole->scan.stats);
            const bool inside = range && range->length() < full.length();
            (own == Differences ? m_differenceZoom : m_valueZoom) =
                inside ? std::optional(keptInside(*range, full)) : std::nullopt;
            showRanges();
            countWhole();
        });
    }
}

void DistributionPanel::setLogCounts(bool log) {
    m_values->setLogCounts(log);
    m_differences->setLogCounts(log);
}

void DistributionPanel::surround(Plot* left, Plot* right) {
    m_plots->insertWidget(0, left, 17);
    m_plots->addWidget(right, 9);
    for (QWidget* unused : std::initializer_list<QWidget*>{m_scope, m_stats})
        unused->hide();
    m_caption->setMinimumHeight(m_scope->sizeHint().height()); // so that nothing jumps when a chip appears
}

Box DistributionPanel::wholeBox() const {
    const Slice& slice = m_view.slice();
    return m_scope->currentIndex() == 0 ? slice.boxOf(slice.whole()) : Box::whole(slice.shape);
}

Box DistributionPanel::scopeBox() const {
    const std::optional<CellRect>& region = m_view.viewport().region();
    return region ? m_view.slice().boxOf(*region) : wholeBox();
}

void DistributionPanel::invalidate() {
    for (LatestJob* job : {&m_wholeJob, &m_regionJob, &m_brushJob})
        job->stop();
    m_whole = m_region = nullptr;
    m_valueZoom = m_differenceZoom = std::nullopt;
    const Subject& subject = m_view.subject();
    m_differences->setVisible(subject.hasDifference());
    m_density->setVisible(subject.hasDifference());

    setVisible(subject.hasCells() && subject.first->count() > 1);
    if (m_values->series().empty())
        showNote(tr("Waiting for the slice…"));
    for (Plot* plot : plots())
        plot->setStale(true);
    showChips({});
    countWhole();
}

void DistributionPanel::countWhole() {
    if (!m_view.summary())
        return;
    std::optional<std::array<Stats, 3>> known;
    if (const auto& channels = m_view.summary()->channels;
        m_whole || wholeBox().count() == channels[Baseline].stats.count())
        known = m_whole ? m_whole->scan.stats
                        : std::array{channels[Baseline].stats, channels[Target].stats, channels[Difference].stats};
    const auto work = [request = m_view.request(wholeBox()), known, values = m_valueZoom,
                       differences = m_differenceZoom, backend = m_session.backend()](const Control& control) {
        ScanRequest pass = request;
        pass.wantsStats = true;
        const std::array<Stats, 3> stats = known ? *known : backend->scan(pass, control.part(0, 0.5)).stats;
        pass = request;
        pass.valueBins = {values.value_or(valueRange(stats)), binCount};
        pass.differenceBins = {differences.value_or(differenceRange(stats, request.difference.kind)), binCount};
        Counts counts{*pass.valueBins, *pass.differenceBins, backend->scan(pass, control.part(known ? 0 : 0.5, 1))};
        counts.scan.stats = stats;
        return std::make_shared<const Counts>(std::move(counts));
    };
    m_wholeJob.start(tr("Counting the histograms"), work, [this](CountsPtr counts) {
        m_whole = std::move(counts);
        countRegion();
    });
}

void DistributionPanel::countRegion() {
    m_regionJob.stop();
    m_region.reset();
    countBrushed();
    if (!m_whole || !m_view.summary())
        return;
    if (!m_view.viewport().region())
        return showCounts();
    ScanRequest request = m_view.request(scopeBox());
    request.wantsStats = true;
    request.valueBins = m_whole->valueBins;
    request.differenceBins = m_whole->differenceBins;
    for (Plot* plot : plots())
        plot->setStale(true);
    m_regionJob.start(
        tr("Counting the region"),
        [request, backend = m_session.backend()](const Control& control) {
            return std::make_shared<const Counts>(
                Counts{*request.valueBins, *request.differenceBins, backend->scan(request, control)});
        },
        [this](CountsPtr counts) {
            m_region = std::move(counts);
            showCounts();
        });
}

void DistributionPanel::countBrushed() {
    const std::optional<Brush>& brush = m_view.brush();
    const auto intervalOf = [&](Brush::Kind kind) {
        return brush && brush->kind == kind ? std::optional(brush->first) : std::nullopt;
    };
    m_values->showBrush(intervalOf(Brush::Kind::Values));
    m_differences->showBrush(intervalOf(Brush::Kind::Differences));
    m_density->showBrush(intervalOf(Brush::Kind::Joint), brush ? std::optional(brush->second) : std::nullopt);
    m_brushJob.stop();
    showChips({});
    if (!brush || !m_view.summary())
        return;
    ScanRequest request = m_view.request(scopeBox());
    request.brush = brush;
    m_brushJob.start(
        tr("Counting the brushed cells"),
        [request, backend = m_session.backend()](const Control& control) {
            return backend->scan(request, control).brushed;
        },
        [this](Index count) { showChips(count); });
}

void DistributionPanel::showChips(std::optional<Index> brushed) {
    const std::optional<Brush>& brush = m_view.brush();
    const std::optional<CellRect>& region = m_view.viewport().region();
    m_regionChip->setVisible(region.has_value());
    m_brushChip->setVisible(brush.has_value());
    if (!m_view.subject().hasCells())
        return;
    const QString count = groupedNumber(scopeBox().count());

    m_caption->setText(m_plots->direction() == QBoxLayout::TopToBottom ? tr("%1 values").arg(count)
                       : region ? tr("region: %1 of %2 values").arg(count, groupedNumber(wholeBox().count()))
                                : tr("Of all %1 values").arg(count));
    // A narrow panel leaves the place to the tooltip.
    const auto name = [this](QToolButton& chip, const QString& kind, const QString& place, const QString& cells) {
        const bool isNarrow = m_plots->direction() == QBoxLayout::TopToBottom;
        chip.setText(tr("%1, %2 cells  ×").arg(isNarrow ? kind : kind + " " + place, cells));
        chip.setToolTip(tr("%1 %2. Click or press Esc to clear it.").arg(kind, place));
    };
    if (region)
        name(*m_regionChip, tr("Region"), m_view.slice().text(region), count);
    if (brush) {
        const QString range =
            brush->kind == Brush::Kind::Joint
                ? tr("B %1, T %2").arg(spanText(brush->first), spanText(brush->second))
                : (brush->kind == Brush::Kind::Values ? tr("value %1") : tr("diff %1")).arg(spanText(brush->first));
        name(*m_brushChip, tr("Brush"), range, brushed ? groupedNumber(*brushed) : "…");
    }
}

void DistributionPanel::showNote(const QString& note) {
    for (Plot* plot : plots())
        plot->setNote(note);
}

void DistributionPanel::showRanges() {
    const Interval values = m_valueZoom.value_or(withMargin(valueRange(m_whole->scan.stats)));
    m_values->setRange(values);
    m_density->setRange(values);
    m_differences->setRange(
        m_differenceZoom.value_or(withMargin(differenceRange(m_whole->scan.stats, m_view.differenceKind()))));
}

void DistributionPanel::showCounts() {
    const Counts& counts = m_region ? *m_region : *m_whole;
    std::array<std::vector<HistogramSeries>, 2> series;
    std::array<std::vector<LegendEntry>, 2> legends;
    std::vector<StatsCard::Entry> entries;
    for (const Channel channel : allChannels) {
        if (channel != Baseline && !m_view.subject().second)
            continue;
        const Stats& stats = counts.scan.stats[channel];
        const QString name = channel == Difference ? tr("difference") : m_view.nameOf(channel).toLower();
        const std::size_t plot = channel == Difference ? 1 : 0;
        series[plot].push_back({name, m_view.penOf(channel), counts.scan.histograms[channel],
                                m_region ? m_whole->scan.histograms[channel] : std::vector<Index>()});
        if (channel != Difference)
            legends[plot].push_back({Mark::Line, name, m_view.penOf(channel)});
        std::ranges::copy(nonFiniteLegend(stats, channel == Difference ? QString() : " in " + name.first(1).toUpper()),
                          std::back_inserter(legends[plot]));
        entries.push_back({name, m_view.penOf(channel), stats});
    }
    m_values->setSeries(counts.valueBins, series[0]);
    m_values->setLegend(legends[0]);
    if (m_plots->direction() == QBoxLayout::TopToBottom) { // a long legend would cover so small a plot
        const int rows = legends[0].size() > 2 ? static_cast<int>(divideUp(std::ssize(legends[0]), 2)) : 0;
        m_values->setLegendRows(rows);
        m_values->setMinimumHeight(m_differences->minimumHeight() + rows * fontMetrics().height());
    }
    m_values->setAxisLabels(tr("value"), m_values->yAxis().label);
    m_differences->setSeries(counts.differenceBins, series[1]);
    m_differences->setLegend(legends[1]);
    m_differences->setAxisLabels(m_view.nameOf(Difference).toLower(), m_differences->yAxis().label);
    m_density->setCounts(counts.valueBins, counts.scan.density,
                         m_region ? m_whole->scan.density : std::vector<Index>());
    m_stats->setEntries(std::move(entries));
    showRanges();
    showNote({});
    for (Plot* plot : plots())
        plot->setStale(false);
}

} // namespace ts::gui
