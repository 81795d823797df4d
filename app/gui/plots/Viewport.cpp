#include "app/gui/plots/Viewport.h"

#include "app/gui/plots/Axis.h"

namespace ts::gui {
namespace {

Interval span(Index cells) {
    return {0, static_cast<double>(cells)};
}

} // namespace

void Viewport::reset(Index rows, Index columns) {
    m_rows = std::max<Index>(rows, 1);
    m_columns = std::max<Index>(columns, 1);
    m_across = span(m_columns);
    m_down = span(m_rows);
    setCrosshair({}, Baseline);
    setRegion({});
    setRings({});
    emit viewChanged();
}

CellRect Viewport::visible() const {
    const auto row = static_cast<Index>(m_down.low);
    const auto column = static_cast<Index>(m_across.low);
    return {row, column, std::min(static_cast<Index>(std::ceil(m_down.high)), m_rows) - row,
            std::min(static_cast<Index>(std::ceil(m_across.high)), m_columns) - column};
}

void Viewport::setView(const Interval& across, const Interval& down) {
    const Interval newAcross = keptInside(across, span(m_columns));
    const Interval newDown = keptInside(down, span(m_rows));
    if (newAcross == m_across && newDown == m_down)
        return;
    m_across = newAcross;
    m_down = newDown;
    emit viewChanged();
}

void Viewport::fit() {
    setView(span(m_columns), span(m_rows));
}

void Viewport::zoom(double column, double row, double factor, double aspect) {
    constexpr double fewestCells = 2;
    const double cellShape = aspect * m_down.length() / m_across.length(); // width over height
    const bool zoomsIn = factor < 1;
    const bool acrossWaits = zoomsIn && cellShape > 6 && m_down.length() > fewestCells;
    const bool downWaits = zoomsIn && cellShape < 0.3 && m_across.length() > fewestCells;
    setView(zoomed(m_across, column, acrossWaits ? 1 : factor, span(m_columns), fewestCells),
            zoomed(m_down, row, downWaits ? 1 : factor, span(m_rows), fewestCells));
}

void Viewport::centreOn(CellPosition cell, double columns, double rows) {
    const auto around = [](Index index, double cells) {
        const double middle = static_cast<double>(index) + 0.5;
        return Interval{middle - cells / 2, middle + cells / 2};
    };
    setView(around(cell.column, columns), around(cell.row, rows));
}

void Viewport::setCrosshair(std::optional<CellPosition> cell, Channel channel) {
    if (cell == m_crosshair && channel == m_crosshairChannel)
        return;
    m_crosshair = cell;
    m_crosshairChannel = channel;
    emit crosshairChanged();
}

void Viewport::setRegion(std::optional<CellRect> region) {
    if (region == m_region)
        return;
    m_region = region;
    emit regionChanged();
}

void Viewport::setOutlines(std::vector<CellRect> outlines) {
    m_outlines = std::move(outlines);
    emit ringsChanged();
}

void Viewport::setRings(std::vector<CellPosition> rings) {
    m_rings = std::move(rings);
    emit ringsChanged();
}

} // namespace ts::gui
