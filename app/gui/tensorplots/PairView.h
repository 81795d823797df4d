#pragma once

#include "app/gui/plots/Plot.h"
#include "app/gui/tensorplots/Slice.h"
#include "app/gui/tensorplots/SliceSummary.h"

namespace ts::gui {

/// Says that the second of two matrices is the first with each row transformed. Their rows then correspond and their
/// columns do not, so nothing is subtracted.
struct Transform {
    std::array<QString, 2> names;
    std::array<Pen, 2> pens{&Ink::text, &Ink::text};
    QString rowLabel;
    QString columnLabel;
    /// The index that the user knows a cell by.
    std::function<Coordinate(const Coordinate&)> indexOf;
};

/// What the maps are asked to show: a pair, one tensor, or only a note.
struct Subject {
    /// If both are set, they have one shape.
    TensorPtr first;
    TensorPtr second;
    /// A lone tensor that is the target's.
    bool firstIsTarget = false;
    /// Why there is no second tensor, or no tensor at all.
    QString note;

    std::optional<Transform> transform;
    /// The cells that stay out of colour ranges and statistics.
    Omission omission;
    /// Its cells each stand for many, as in a saved result, so that sums over them mean nothing.
    bool isPreview = false;
    /// Its largest differences are the fault itself, so the robust range leaves none of them out.
    bool hasOwnError = false;
    /// The tokens along an axis of a slice; empty if they do not run along it. It may be null.
    std::function<QStringList(const Slice&, int axis)> tokensAlong;

    QStringList labelsAlong(const Slice& slice, int axis) const {
        return tokensAlong ? tokensAlong(slice, axis) : QStringList();
    }

    bool hasDifference() const { return second && !transform; }
    bool hasCells() const { return first && first->count() > 0; }
};

/// The state that the maps, the histograms and their controls observe, so that none of them calls another.
class PairView : public QObject {
    Q_OBJECT

public:
    const Subject& subject() const { return m_subject; }
    /// A subject of the same shape keeps the slice, the zoom and the region.
    void setSubject(Subject subject);

    const Slice& slice() const { return m_slice; }
    void setSlice(const Slice& slice);
    /// Moves to the slice of a position, unless a slice of this shape has been suggested or chosen already.
    void suggestSlice(const Coordinate& through);
    /// Lets the next suggestion count, unless the slice was chosen.
    void forgetSuggestion() { m_settled = m_settled == Settled::Chosen ? m_settled : Settled::No; }
    Viewport& viewport() { return m_viewport; }

    DifferenceKind differenceKind() const { return m_differenceKind; }
    void setDifferenceKind(DifferenceKind kind);

    const std::optional<Brush>& brush() const { return m_brush; }
    void setBrush(const std::optional<Brush>& brush);

    /// Null while the present slice is being read.
    const SliceSummaryPtr& summary() const { return m_summary; }
    void setSummary(SliceSummaryPtr summary);

    /// A scan of the subject that asks for nothing yet.
    ScanRequest request(const Box& box) const;
    QString nameOf(Channel channel) const;
    Pen penOf(Channel channel) const;

signals:
    void subjectChanged();
    /// The subject, the slice or the kind of difference is another, so every picture is out of date.
    void cellsChanged();
    void summaryChanged();
    void brushChanged();

private:
    enum class Settled { No, Suggested, Chosen };

    void invalidate();

    Subject m_subject;
    Slice m_slice;
    Settled m_settled = Settled::No;
    Viewport m_viewport;
    DifferenceKind m_differenceKind = DifferenceKind::Signed;
    std::optional<Brush> m_brush;
    SliceSummaryPtr m_summary;
};

/// "dim 1", or "token (dim 1)" if it has these labels.
QString axisTitle(int axis, const QStringList& labels);
QString differenceName(DifferenceKind kind);

/// The colour of a source's tensors.
inline Pen penOfSide(Channel channel) {
    return channel == Baseline ? &Ink::baseline : channel == Target ? &Ink::target : &Ink::text;
}

} // namespace ts::gui
