#include "app/gui/compare/MapsPanel.h"

#include "core/compare/Cells.h"

#include <QEvent>

namespace ts::gui {

MapsPanel::MapsPanel(Session& session, PairView& view)
    : m_session(session), m_view(view), m_colours(new ColourControls(view)),
      m_differenceKind(comboBox("differenceKind",
                                {differenceName(DifferenceKind::Signed), differenceName(DifferenceKind::Absolute),
                                 differenceName(DifferenceKind::Relative)},
                                tr("What the third map shows; relative is |y − x| / max(|x|, |y|)"))),
      m_sliceJob(session.jobs(),
                 {.failed =
                      [this](const Problem& problem) {
                          m_session.problems().add(&m_view, problem);
                          showNotes(tr("Could not be read: %1").arg(shown(problem.cause)));
                      },
                  .cancelled = [this] { showNotes(tr("Not computed. Select the row again, or press F5.")); }}),
      m_detailJob(session.jobs(), session.logging(&view)) {
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_colours, nullptr, m_pooling, nullptr, m_differenceKind}));
    layout->addLayout(m_grid, 1);
    m_grid->setSpacing(0);
    for (const Channel channel : allChannels) {
        Heatmap* map = m_maps[channel] = new Heatmap(view.viewport());
        map->setObjectName(channel == Baseline ? "baselineMap" : channel == Target ? "targetMap" : "differenceMap");
        map->setCompanion(channel == Difference ? m_differenceBar : m_valueBar);
        m_grid->addWidget(map, 0, static_cast<int>(channel));
        connect(map, &Heatmap::enlargeRequested, this, [this, channel] { toggleEnlarged(channel); });
        connect(map, &Heatmap::flickerChanged, this, &MapsPanel::setFlicker);
        connect(map, &Plot::resized, this, &MapsPanel::readDetail);
    }
    m_valueBar->setObjectName("valueBar");
    m_differenceBar->setObjectName("differenceBar");
    m_grid->addWidget(m_differenceBar, 1, Difference);

    connect(m_differenceKind, &QComboBox::currentIndexChanged, this,
            [this](int index) { m_view.setDifferenceKind(static_cast<DifferenceKind>(index)); });
    connect(m_colours, &ColourControls::changed, this, &MapsPanel::repaintMaps);
    connect(&view, &PairView::subjectChanged, this, &MapsPanel::arrange);
    connect(&view, &PairView::cellsChanged, this, &MapsPanel::readSlice);
    connect(&view, &PairView::summaryChanged, this, &MapsPanel::readDetail);
    connect(&view, &PairView::brushChanged, this, &MapsPanel::readDetail);
    connect(&view.viewport(), &Viewport::viewChanged, this, &MapsPanel::readDetail);
    arrange();
    readSlice();
}

std::optional<Channel> MapsPanel::channelOf(const QWidget* widget) const {
    const auto* found = std::ranges::find(m_maps, widget);
    return found == m_maps.end() ? std::nullopt : std::optional((*found)->content().channel);
}

void MapsPanel::toggleEnlarged(Channel channel) {
    m_enlarged = m_enlarged ? std::nullopt : std::optional(channel);
    arrange();
}

void MapsPanel::setFlicker(bool held) {
    if (std::exchange(m_flicker, held) != held)
        repaintMaps();
}

void MapsPanel::arrange() {
    const Subject& subject = m_view.subject();
    if (!subject.second && m_enlarged != Baseline)
        m_enlarged.reset();
    for (const Channel channel : allChannels) {
        const bool wanted = m_enlarged ? channel == m_enlarged
                                       : channel == Baseline ||
                                             (channel == Target ? subject.first != nullptr : subject.hasDifference());
        m_maps[channel]->setLinksColumns(!subject.transform);
        m_maps[channel]->setVisible(wanted);
        m_grid->setColumnStretch(static_cast<int>(channel), !wanted                                  ? 0
                                                            : channel == Baseline && !subject.second ? 2
                                                                                                     : 1);
    }
    m_grid->removeWidget(m_valueBar);
    m_grid->addWidget(m_valueBar, 1, m_enlarged == Target ? 1 : 0, 1, subject.second && !m_enlarged ? 2 : 1);
    m_valueBar->setVisible(m_enlarged != Difference);
    m_differenceBar->setVisible(!m_maps[Difference]->isHidden());
    m_differenceKind->setEnabled(subject.second != nullptr);
    m_differenceKind->setVisible(!subject.transform);
}

void MapsPanel::showNotes(const QString& note) {
    const Subject& subject = m_view.subject();
    for (const Channel channel : allChannels) {
        m_maps[channel]->setContent({.channel = channel});
        m_maps[channel]->setTitle(subject.first ? m_view.nameOf(channel) : QString(), m_view.penOf(channel));
        m_maps[channel]->setNote(channel == Target && !subject.second ? subject.note : note);
        m_maps[channel]->setStale(false);
    }
    m_valueBar->setScale({}, {}, 0);
    m_differenceBar->setScale({}, {}, 0);
    m_pooling->setText({});
}

void MapsPanel::showScalar() {
    const ScanRequest request = m_view.request(Box::whole(m_view.subject().first->shape()));
    m_sliceJob.start(
        tr("Reading the value"), [request](const Control&) { return shownCell(request, Baseline, 0); },
        [this, request](const CellValues& cell) {
            for (std::size_t channel = 0; channel < request.channelCount(); ++channel)
                m_maps[channel]->setNote(shown(channelText(request, allChannels[channel], cell.values[channel])));
        });
}

void MapsPanel::readSlice() {
    m_sliceJob.stop();
    m_detailJob.stop();
    m_detail.reset();
    m_wantedDetail.reset();
    const Subject& subject = m_view.subject();
    if (!subject.hasCells())
        return showNotes(subject.first ? tr("Empty: the shape is %1").arg(shown(toText(subject.first->shape())))
                                       : subject.note);
    if (subject.first->count() == 1) {
        showNotes("…");
        return showScalar();
    }

    // The old picture stays, dimmed, if it fits the new cells.
    const Slice& slice = m_view.slice();
    const MapLayerPtr old = m_maps[Baseline]->content().overview;
    if (!old || old->plan.cells != slice.whole() || old->grid.extremes[Target].empty() != !subject.second)
        showNotes(tr("Reading…"));
    for (Heatmap* map : m_maps)
        map->setStale(true);

    const int digits = slice.isVector() ? 7 : static_cast<int>(QString::number(slice.whole().rows - 1).size());
    for (Heatmap* map : m_maps) {
        map->setTickDigits(std::max(digits, 3));
        if (map->xAxis().label.isEmpty()) // the labels to come take room from the area
            map->setAxisLabels(" ", " ");
    }
    layout()->activate();
    const LayerPlan plan = LayerPlan::covering(slice.whole(), slice.whole(), leadingMap().pixelSize());
    ScanRequest request = m_view.request(slice.boxOf(plan.cells));
    request.wantsStats = true;
    request.sampleCount = SliceSummary::sampledCells;
    request.worstCount = subject.transform ? 0 : 1;
    request.pooling = slice.poolingOf(plan);
    m_sliceJob.start(
        tr("Drawing the heatmaps"),
        [request, plan, backend = m_session.backend()](const Control& control) {
            return std::make_shared<const SliceSummary>(SliceSummary::of(backend->scan(request, control), plan));
        },
        [this](SliceSummaryPtr summary) { m_view.setSummary(std::move(summary)); });
}

void MapsPanel::readDetail() {
    if (!m_view.summary())
        return;
    const Slice& slice = m_view.slice();
    const LayerPlan& overview = m_view.summary()->overview->plan;
    LayerPlan plan = LayerPlan::covering(m_view.viewport().visible(), slice.whole(), leadingMap().pixelSize());
    plan.brush = m_view.brush();
    if (plan == overview || (!plan.brush && !plan.isPooled() && !overview.isPooled())) {
        m_detailJob.stop();
        m_detail.reset();
        m_wantedDetail.reset();
    } else if (std::exchange(m_wantedDetail, plan) != plan) {
        ScanRequest request = m_view.request(slice.boxOf(plan.cells));
        request.pooling = slice.poolingOf(plan);
        request.brush = plan.brush;
        m_detailJob.start(
            tr("Refining the heatmaps"),
            [request, plan, backend = m_session.backend()](const Control& control) {
                return std::make_shared<const MapLayer>(MapLayer{plan, backend->scan(request, control).grid});
            },
            [this](MapLayerPtr layer) {
                m_detail = std::move(layer);
                repaintMaps();
            });
    }
    repaintMaps();
}

const MapLayer* MapsPanel::layerAt(CellPosition cell) const {
    return m_view.summary() && m_maps[Baseline]->content().overview ? &m_maps[Baseline]->content().layerAt(cell)
                                                                    : nullptr;
}

void MapsPanel::repaintMaps() {
    if (!m_view.summary())
        return;
    const SliceSummary& summary = *m_view.summary();
    const Subject& subject = m_view.subject();
    const Slice& slice = m_view.slice();
    const bool dark = Ink(palette()).dark;
    const ColourChoice& choice = m_colours->choice();
    const ColourScale values =
        choice.scaleFor(summary, {false, slice.isVector() ? std::optional(false) : std::nullopt, dark});
    const ColourScale differences =
        choice.scaleFor(summary, {true, m_view.differenceKind() == DifferenceKind::Signed, dark});
    const bool integers = isInteger(subject.first->type()) && (!subject.second || isInteger(subject.second->type()));
    const QString scaleName = choice.log ? tr("magnitude, log10 scale") : tr("value");

    for (const Channel place : allChannels) {
        Heatmap& map = *m_maps[place];
        const Channel channel = place == Target && m_flicker && subject.second ? Baseline : place;
        const bool hasValues = place == Baseline || subject.second;
        const Stats& stats = summary.channels[channel].stats;
        map.setTitle(m_view.nameOf(channel), m_view.penOf(channel));
        map.setNote(hasValues ? QString() : subject.note);
        map.setStale(false);
        std::vector<LegendEntry> legend = nonFiniteLegend(stats);
        if (summary.worstPosition && place == Baseline)
            legend.push_back({Mark::Ring, subject.second ? tr("worst") : tr("largest")});
        map.setLegend(std::move(legend));
        map.setStamp(channel == Difference && stats.zeros == stats.count() ? tr("Identical") : QString());
        map.setAxisLabels(subject.transform ? subject.transform->columnLabel : tr("dim %1").arg(slice.columnAxis),
                          slice.isVector()    ? scaleName
                          : subject.transform ? subject.transform->rowLabel
                                              : tr("dim %1").arg(slice.rowAxis));
        map.setLinePen(slice.isVector() ? std::optional(m_view.penOf(channel)) : std::nullopt);
        map.setContent({hasValues ? summary.overview : nullptr, m_detail, channel,
                        channel == Difference ? differences : values, summary.centreOf(channel), m_view.brush(),
                        integers});
    }
    m_colours->setRampInUse(
        !slice.isVector() &&
        (values.ramp == choice.magnitudeRamp || (subject.hasDifference() && differences.ramp == choice.magnitudeRamp)));
    const int left = leadingMap().area().left();
    const QString suffix = (choice.log ? tr(": %1").arg(scaleName) : QString());
    const auto setBar = [&](ColourBar& bar, const ColourScale& scale, const QString& name) {
        slice.isVector() ? bar.setScale({}, {}, left) : bar.setScale(scale, name + suffix, left);
    };
    setBar(*m_valueBar, values,
           (subject.second ? tr("%1 and %2").arg(m_view.nameOf(Baseline), m_view.nameOf(Target).toLower())
                           : m_view.nameOf(Baseline)) +
               (subject.transform ? QString() : " " + slice.text()));
    setBar(*m_differenceBar, differences, m_view.nameOf(Difference));
    describePooling();
}

void MapsPanel::describePooling() {
    const LayerPlan plan = m_wantedDetail.value_or(m_view.summary()->overview->plan);
    const Index depth = m_view.slice().depth();
    QString text;
    if (plan.isPooled())
        text = m_view.slice().isVector()
                   ? tr("1 pixel = %1 cells").arg(groupedNumber(plan.columnsPerBucket))
                   : tr("1 pixel = %1×%2 cells").arg(plan.rowsPerBucket).arg(plan.columnsPerBucket);
    if (depth > 1)
        text += (text.isEmpty() ? tr("%1 slices pooled") : tr(" of %1 slices")).arg(groupedNumber(depth));
    if (m_wantedDetail && (!m_detail || m_detail->plan != plan))
        text += text.isEmpty() ? tr("refining…") : tr(", refining…");
    m_pooling->setText(text.isEmpty() ? tr("Every cell is drawn") : text, &Ink::faint);
}

void MapsPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        repaintMaps();
    QWidget::changeEvent(event);
}

} // namespace ts::gui
