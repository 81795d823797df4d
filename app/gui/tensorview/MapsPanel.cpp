#include "app/gui/tensorview/MapsPanel.h"

#include "app/gui/tensorplots/MapLook.h"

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
        tr("Reading the value"), [request](const Control&) { return scalarTexts(request); },
        [this](const QStringList& texts) {
            for (qsizetype channel = 0; channel < texts.size(); ++channel)
                m_maps[channel]->setNote(texts[channel]);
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

    for (Heatmap* map : m_maps) {
        map->setTickDigits(tickDigitsOf(slice));
        if (map->xAxis().label.isEmpty()) // the labels to come take room from the area
            map->setAxisLabels(" ", " ");
    }
    layout()->activate();
    m_sliceJob.start(
        tr("Drawing the heatmaps"),
        [subject, slice, kind = m_view.differenceKind(), pixels = leadingMap().pixelSize(),
         backend = m_session.backend()](const Control& control) {
            return std::make_shared<const SliceSummary>(
                summariseSlice(subject, slice, kind, pixels, *backend, control));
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
    const MapLook look(m_view, m_colours->choice(), Ink(palette()).dark);
    for (const Channel place : allChannels)
        look.dress(*m_maps[place], place, place == Target && m_flicker && m_view.subject().second ? Baseline : place,
                   m_detail);
    m_colours->setRampInUse(look.usesRamp());
    look.dress(*m_valueBar, false, leadingMap().area().left());
    look.dress(*m_differenceBar, true, leadingMap().area().left());
    describePooling();
}

void MapsPanel::describePooling() {
    const LayerPlan plan = m_wantedDetail.value_or(m_view.summary()->overview->plan);
    QString text = poolingText(m_view.slice(), plan);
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
