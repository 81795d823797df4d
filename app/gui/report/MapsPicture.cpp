#include "app/gui/report/MapsPicture.h"

#include "app/gui/report/Paper.h"
#include "app/gui/tensorplots/ViewState.h"

namespace ts::gui {

MapsPicture::MapsPicture(PairView& view, ColourChoice colours, QSize size, const Backend& backend,
                         const Control& control)
    : m_subject(view.subject()), m_outlines(view.viewport().outlines()), m_colours(std::move(colours)), m_size(size) {
    addViewState(view, m_state);
    const Slice& slice = view.slice();
    if (m_subject.first->count() == 1) {
        m_scalars = scalarTexts(view.request(Box::whole(slice.shape)));
        return;
    }
    // A little less than a map's area, so that every bucket has a pixel.
    const int maps = m_subject.hasDifference() ? 3 : m_subject.second || !m_subject.note.isEmpty() ? 2 : 1;
    const QSize pixels((size.width() - 250) / maps, size.height() - 190);
    m_summary = std::make_shared<const SliceSummary>(
        summariseSlice(m_subject, slice, view.differenceKind(), pixels, backend, control));
    if (SliceProfiles::suit(m_subject, slice))
        m_profiles = SliceProfiles::of(m_subject, slice, control);
    if (const LayerPlan plan = LayerPlan::covering(view.viewport().visible(), slice.whole(), pixels);
        plan != m_summary->overview->plan) {
        ScanRequest request = view.request(slice.boxOf(plan.cells));
        request.pooling = slice.poolingOf(plan);
        m_detail = std::make_shared<const MapLayer>(MapLayer{plan, backend.scan(request, control).grid});
    }
}

void MapsPicture::draw(Sheet& sheet, QPoint corner) const {
    constexpr int footHeight = 18;
    const QRect place(corner, m_size - QSize(0, m_summary ? footHeight : 0));
    PairView view;
    view.setSubject(m_subject);
    restoreViewState(view, m_state);
    view.setSummary(m_summary);
    view.viewport().setOutlines(m_outlines);
    MapBoard board(view);
    fitToPaper(board, place.size());
    board.prepare();
    if (!m_summary) {
        board.showNotes({});
        for (qsizetype channel = 0; channel < m_scalars.size(); ++channel)
            board.map(allChannels[channel]).setNote(m_scalars[channel]);
        return sheet.draw(board, place);
    }
    const Slice& slice = view.slice();
    if (m_summary->worstPosition)
        view.viewport().setRings({slice.cellOf(coordinateOf(*m_summary->worstPosition, slice.shape))});
    board.showCells(MapLook(view, m_colours, false), m_detail);
    if (m_profiles)
        board.showProfiles(*m_profiles);
    sheet.draw(board, place);

    const QString pooling = poolingText(slice, (m_detail ? m_detail : m_summary->overview)->plan);
    QString foot = pooling.isEmpty()  ? QObject::tr("Every cell is drawn.")
                   : slice.isVector() ? pooling + "."
                                      : QObject::tr("%1; it shows the most extreme.").arg(pooling);
    if (m_subject.isPreview)
        foot = QObject::tr("These are the maps that the result saved, in which a cell may stand for several values.");
    if (!m_outlines.empty())
        foot += QObject::tr(" The outline is around the cells that the diagnosis speaks of.");
    sheet.write({place.left(), place.bottom() + 1, place.width(), footHeight}, foot, &Ink::faint, paperFont(11),
                Qt::AlignHCenter);
}

} // namespace ts::gui
