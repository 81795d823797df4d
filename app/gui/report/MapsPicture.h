#pragma once

#include "app/gui/plots/Picture.h"
#include "app/gui/tensorplots/MapBoard.h"
#include "core/json/Json.h"

namespace ts::gui {

/// The maps of a subject as the window has them, with their profiles, the ring and the outlines.
class MapsPicture {
public:
    /// Reads all that they show, of the view's subject, slice and zoom. The subject must have cells.
    MapsPicture(PairView& view, ColourChoice colours, QSize size, const Backend& backend, const Control& control);

    void draw(Sheet& sheet, QPoint corner = {}) const;
    /// Null for a single element.
    const SliceSummaryPtr& summary() const { return m_summary; }

private:
    Subject m_subject;
    Json m_state;
    std::vector<CellRect> m_outlines;
    ColourChoice m_colours;
    QSize m_size;
    QStringList m_scalars;
    SliceSummaryPtr m_summary;
    MapLayerPtr m_detail;
    std::optional<SliceProfiles> m_profiles;
};

} // namespace ts::gui
