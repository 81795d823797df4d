#pragma once

#include "app/gui/plots/MapRaster.h"

namespace ts::gui {

/// How a tensor is seen as a plane: two axes are drawn, and each other is held at an index or pooled across.
struct Slice {
    static constexpr Index all = -1;

    Shape shape;
    int rowAxis = Pooling::noAxis;
    int columnAxis = Pooling::noAxis;
    /// An index or `all` for each axis; those of the drawn axes are kept for when they are no longer drawn.
    Coordinate indices;

    /// Draws the last two axes that are longer than 1.
    static Slice of(const Shape& shape);

    bool isDrawn(int axis) const { return axis == rowAxis || axis == columnAxis; }
    bool isVector() const { return rowAxis == Pooling::noAxis; }
    /// The axes longer than 1 that are not drawn.
    std::vector<int> otherAxes() const;
    /// How many planes are pooled into the one that is drawn.
    Index depth() const;

    CellRect whole() const;
    Box boxOf(const CellRect& cells) const;
    Pooling poolingOf(const LayerPlan& plan) const {
        return {rowAxis, columnAxis, plan.rowsPerBucket, plan.columnsPerBucket};
    }
    CellPosition cellOf(const Coordinate& coordinate) const;
    /// The cells of a box that are drawn; nothing if it lies in other slices.
    std::optional<CellRect> cellsOf(const Box& box) const;
    bool holds(const Coordinate& coordinate) const;
    /// The slice that holds a position; axes that are pooled across stay so.
    Slice through(const Coordinate& coordinate) const;
    /// As in numpy: "[2, :, :]", or "[2, 16:32, 0:8]" for some cells.
    QString text(const std::optional<CellRect>& cells = {}) const;

    bool operator==(const Slice&) const = default;
};

} // namespace ts::gui
