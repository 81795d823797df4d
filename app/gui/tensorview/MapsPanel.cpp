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
      m_profileJob(session.jobs(), session.logging(&view)),
      m_sliceJob(session.jobs(),
                 {.failed =
                      [this](const Problem& problem) {
                          m_session.problems().add(&m_view, problem);
                          showNotes(tr("Could not be read: %1").arg(shown(problem.cause)));
                      },
                  .cancelled = [this] { showNotes(tr("Not computed. Select the row again, or press F5.")); }}),
      m_detailJob(session.jobs(), session.logging(&view)), m_keepJob(session.jobs()) {
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_colours, nullptr, m_pooling, nullptr, m_differenceKind}));
    layout->addWidget(m_board, 1);
    for (const Channel channel : allChannels) {
        const Heatmap* map = &m_board->map(channel);
        connect(map, &Heatmap::enlargeRequested, this, [this, channel] { toggleEnlarged(channel); });
        connect(map, &Heatmap::flickerChanged, this, &MapsPanel::setFlicker);
        connect(map, &Plot::resized, this, &MapsPanel::readDetail);
    }
    connect(m_differenceKind, &QComboBox::currentIndexChanged, this,
            [this](int index) { m_view.setDifferenceKind(static_cast<DifferenceKind>(index)); });
    connect(m_colours, &ColourControls::changed, this, &MapsPanel::repaintMaps);
    connect(&view, &PairView::summaryChanged, this, &MapsPanel::readProfiles);
    connect(&view, &PairView::subjectChanged, this, &MapsPanel::keepSubject);
    connect(&view, &PairView::cellsChanged, this, &MapsPanel::readSlice);
    connect(&view, &PairView::summaryChanged, this, &MapsPanel::readDetail);
    connect(&view, &PairView::brushChanged, this, &MapsPanel::readDetail);
    connect(&view.viewport(), &Viewport::viewChanged, this, &MapsPanel::readDetail);
    keepSubject();
    readSlice();
}

void MapsPanel::keepSubject() {
    using Leases = decltype(m_leases);
    const Subject& subject = m_view.subject();
    Leases earlier = std::exchange(m_leases, {});
    if (!subject.hasCells())
        return m_keepJob.stop();
    // A side that was on show stays on the device, and the rest make room first.
    const Backend& backend = *m_session.backend();
    if (!backend.keeps(*subject.first) && !(subject.second && backend.keeps(*subject.second)))
        earlier = {};
    // No picture waits for it, as the first upload also starts the GPU. A read that fails is reported by the pictures.
    m_keepJob.start(
        tr("Copying to the GPU"),
        [first = subject.first, second = subject.second, earlier, owner = m_session.backend()](const Control& control) {
            return Leases{owner->keep(first, {}, control.part(0, 0.5)),
                          second ? owner->keep(second, {}, control.part(0.5, 1)) : nullptr};
        },
        [this](Leases leases) { m_leases = std::move(leases); });
}

std::optional<Channel> MapsPanel::channelOf(const QWidget* widget) const {
    const auto* found = qobject_cast<const Heatmap*>(widget);
    return found && isAncestorOf(found) ? std::optional(found->content().channel) : std::nullopt;
}

void MapsPanel::toggleEnlarged(Channel channel) {
    m_board->toggleEnlarged(channel);
    readDetail();
}

void MapsPanel::setFlicker(bool held) {
    if (std::exchange(m_flicker, held) != held)
        repaintMaps();
}

void MapsPanel::readProfiles() {
    if (!m_view.summary() || !isVisible() || !std::exchange(m_needsProfiles, false))
        return;
    m_profileJob.start(tr("Summing the rows and columns"),
                       std::bind_front(&SliceProfiles::of, m_view.subject(), m_view.slice()),
                       [this](const SliceProfiles& profiles) { m_board->showProfiles(profiles); });
}

void MapsPanel::showNotes(const QString& note) {
    m_board->showNotes(note);
    m_pooling->setText({});
}

void MapsPanel::showScalar() {
    const ScanRequest request = m_view.request(Box::whole(m_view.subject().first->shape()));
    m_sliceJob.start(
        tr("Reading the value"), [request](const Control&) { return scalarTexts(request); },
        [this](const QStringList& texts) {
            for (qsizetype channel = 0; channel < texts.size(); ++channel)
                map(allChannels[channel]).setNote(texts[channel]);
        });
}

void MapsPanel::readSlice() {
    m_sliceJob.stop();
    m_detailJob.stop();
    m_detail.reset();
    m_wantedDetail.reset();
    m_profileJob.stop();
    const Subject& subject = m_view.subject();
    m_needsProfiles = SliceProfiles::suit(subject, m_view.slice());
    m_differenceKind->setVisible(subject.hasDifference());
    m_differenceKind->setCurrentIndex(static_cast<int>(m_view.differenceKind()));
    m_colours->setEnabled(subject.hasCells() && subject.first->count() > 1);
    m_board->prepare();
    if (!subject.hasCells())
        return showNotes(subject.first ? tr("Empty: the shape is %1").arg(shown(toText(subject.first->shape())))
                                       : subject.note);
    if (subject.first->count() == 1) {
        showNotes("…");
        return showScalar();
    }

    // The old picture stays, dimmed, if it fits the new cells.
    const Slice& slice = m_view.slice();
    const MapLayerPtr old = map(Baseline).content().overview;
    if (!old || old->plan.cells != slice.whole() || old->grid.extremes[Target].empty() != !subject.second)
        showNotes(tr("Reading…"));
    for (const Channel channel : allChannels)
        map(channel).setStale(true);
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
                emit layersChanged();
            });
    }
    repaintMaps();
}

const MapLayer* MapsPanel::layerAt(CellPosition cell) const {
    const MapContent& content = m_board->map(Baseline).content();
    return m_view.summary() && content.overview ? &content.layerAt(cell) : nullptr;
}

void MapsPanel::repaintMaps() {
    if (!m_view.summary())
        return;
    const MapLook look(m_view, m_colours->choice(), Ink(palette()).dark);
    m_board->showCells(look, m_detail, m_flicker);
    m_colours->setRampInUse(look.usesRamp());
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
