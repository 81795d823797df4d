#include "app/gui/tensorplots/PairView.h"

namespace ts::gui {

void PairView::setSubject(Subject subject) {
    m_subject = std::move(subject);
    m_summary.reset();
    m_brush.reset();
    if (m_subject.hasCells() && m_subject.first->shape() != m_slice.shape) {
        m_slice = Slice::of(m_subject.first->shape());
        m_settled = Settled::No;
        m_viewport.reset(m_slice.whole().rows, m_slice.whole().columns);
    }
    emit subjectChanged();
    invalidate();
    emit brushChanged();
}

void PairView::suggestSlice(const Coordinate& through) {
    if (m_settled != Settled::No || !m_subject.hasCells())
        return;
    setSlice(m_slice.through(through));
    m_settled = Settled::Suggested;
}

void PairView::setSlice(const Slice& slice) {
    m_settled = Settled::Chosen;
    if (slice == m_slice)
        return;
    const bool samePlane = slice.rowAxis == m_slice.rowAxis && slice.columnAxis == m_slice.columnAxis;
    m_slice = slice;
    m_summary.reset();
    if (!samePlane)
        m_viewport.reset(slice.whole().rows, slice.whole().columns);
    invalidate();
}

void PairView::setDifferenceKind(DifferenceKind kind) {
    if (std::exchange(m_differenceKind, kind) == kind)
        return;
    invalidate();
    if (m_brush && m_brush->kind == Brush::Kind::Differences)
        setBrush({});
}

void PairView::invalidate() {
    m_summary.reset();
    emit cellsChanged();
}

void PairView::setBrush(const std::optional<Brush>& brush) {
    if (std::exchange(m_brush, brush) != brush)
        emit brushChanged();
}

void PairView::setSummary(SliceSummaryPtr summary) {
    m_summary = std::move(summary);
    emit summaryChanged();
}

ScanRequest PairView::request(const Box& box) const {
    return {.baseline = m_subject.first,
            .target = m_subject.second,
            .box = box,
            .difference = {m_differenceKind},
            .omission = m_subject.omission};
}

QString PairView::nameOf(Channel channel) const {
    const auto holdsComplex = [](const TensorPtr& tensor) { return tensor && isComplex(tensor->type()); };
    if (channel == Difference)
        return differenceName(m_differenceKind) +
               (holdsComplex(m_subject.first) || holdsComplex(m_subject.second) ? tr(", of magnitudes") : QString());
    if (m_subject.transform)
        return m_subject.transform->names[channel];
    const QString side = (channel == Target) != m_subject.firstIsTarget ? tr("Target") : tr("Baseline");
    return holdsComplex(channel == Target ? m_subject.second : m_subject.first) ? tr("%1 magnitude").arg(side) : side;
}

Pen PairView::penOf(Channel channel) const {
    if (channel == Difference)
        return &Ink::text;
    if (m_subject.transform)
        return m_subject.transform->pens[channel];
    return (channel == Target) != m_subject.firstIsTarget ? &Ink::target : &Ink::baseline;
}

QString axisTitle(int axis, const QStringList& labels) {
    return (labels.isEmpty() ? QObject::tr("dim %1") : QObject::tr("token (dim %1)")).arg(axis);
}

QString differenceName(DifferenceKind kind) {
    if (kind == DifferenceKind::Relative)
        return QObject::tr("Relative difference");
    return kind == DifferenceKind::Signed ? QObject::tr("Target − baseline") : QObject::tr("|Target − baseline|");
}

} // namespace ts::gui
