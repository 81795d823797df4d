#pragma once

#include "app/gui/tensorview/MapsPanel.h"

namespace ts::gui {

/// Everything about single cells: the readout under the crosshair, the rings, Worst, Go to index and copying.
class CellFinder : public QObject {
    Q_OBJECT

public:
    CellFinder(Session& session, PairView& view, MapsPanel& maps);

    /// Goes to the worst element of the whole tensor, and each further time to the next.
    void goToWorst();
    /// Goes to one side's first non-finite element, or else its largest.
    void goToExtreme(Channel side);
    /// Changes the slice, zooms until values print, and rings the cell. `remark` goes before its readout.
    void goTo(const Coordinate& coordinate, const QString& remark = {});
    void askForIndex();
    /// Copies the region, or else the cells in view.
    void copyCells(Channel channel);

private:
    void readCrosshair();
    void placeRings();
    void showNextWorst();

    Session& m_session;
    PairView& m_view;
    MapsPanel& m_maps;
    std::optional<std::vector<RankedCell>> m_worst;
    std::size_t m_nextWorst = 0;
    std::optional<Coordinate> m_visited;
    QString m_remark;
    LatestJob m_readoutJob;
    LatestJob m_worstJob;
    LatestJob m_copyJob;
};

} // namespace ts::gui
