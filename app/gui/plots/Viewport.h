#pragma once

#include "core/compute/Scan.h"

#include <QObject>

namespace ts::gui {

struct CellPosition {
    Index row = 0;
    Index column = 0;
    bool operator==(const CellPosition&) const = default;
};

struct CellRect {
    Index row = 0;
    Index column = 0;
    Index rows = 0;
    Index columns = 0;

    bool contains(CellPosition cell) const {
        return cell.row >= row && cell.row < row + rows && cell.column >= column && cell.column < column + columns;
    }
    bool operator==(const CellRect&) const = default;
};

/// What linked maps share: the cells in view, the crosshair and the selected region. No map calls another.
class Viewport : public QObject {
    Q_OBJECT

public:
    /// Shows all of a plane of this size, and forgets the crosshair and the region.
    void reset(Index rows, Index columns);
    CellRect whole() const { return {0, 0, m_rows, m_columns}; }

    const Interval& across() const { return m_across; }
    const Interval& down() const { return m_down; }
    /// The cells that are at least partly in view.
    CellRect visible() const;
    void setView(const Interval& across, const Interval& down);
    void fit();
    /// `aspect` is the maps' width over their height. The axis with the thinner cells zooms alone until the cells have
    /// the shape of a printed value.
    void zoom(double column, double row, double factor, double aspect);
    void centreOn(CellPosition cell, double columns, double rows);

    const std::optional<CellPosition>& crosshair() const { return m_crosshair; }
    /// `channel` is that of the map that it was set in.
    void setCrosshair(std::optional<CellPosition> cell, Channel channel);
    Channel crosshairChannel() const { return m_crosshairChannel; }

    const std::optional<CellRect>& region() const { return m_region; }
    void setRegion(std::optional<CellRect> region);

    const std::vector<CellPosition>& rings() const { return m_rings; }
    void setRings(std::vector<CellPosition> rings);
    /// The cells that a hint speaks of. They are drawn with the rings.
    const std::vector<CellRect>& outlines() const { return m_outlines; }
    void setOutlines(std::vector<CellRect> outlines);

signals:
    void viewChanged();
    void crosshairChanged();
    void regionChanged();
    void ringsChanged();

private:
    Index m_rows = 1;
    Index m_columns = 1;
    Interval m_across{0, 1};
    Interval m_down{0, 1};
    std::optional<CellPosition> m_crosshair;
    Channel m_crosshairChannel = Baseline;
    std::optional<CellRect> m_region;
    std::vector<CellPosition> m_rings;
    std::vector<CellRect> m_outlines;
};

} // namespace ts::gui
