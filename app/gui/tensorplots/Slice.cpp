#include "app/gui/tensorplots/Slice.h"

#include <QStringList>

namespace ts::gui {

Slice Slice::of(const Shape& shape) {
    Slice slice{.shape = shape, .indices = Coordinate(shape.size(), 0)};
    for (int axis = 0; axis < std::ssize(shape); ++axis)
        if (shape[axis] > 1)
            slice.rowAxis = std::exchange(slice.columnAxis, axis);
    return slice;
}

std::vector<int> Slice::otherAxes() const {
    std::vector<int> axes;
    for (int axis = 0; axis < std::ssize(shape); ++axis)
        if (shape[axis] > 1 && !isDrawn(axis))
            axes.push_back(axis);
    return axes;
}

Index Slice::depth() const {
    return boxOf({0, 0, 1, 1}).count();
}

CellRect Slice::whole() const {
    return {0, 0, rowAxis == Pooling::noAxis ? 1 : shape[rowAxis],
            columnAxis == Pooling::noAxis ? 1 : shape[columnAxis]};
}

Box Slice::boxOf(const CellRect& cells) const {
    Box box = Box::whole(shape);
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        if (isDrawn(axis)) {
            box.start[axis] = axis == rowAxis ? cells.row : cells.column;
            box.extent[axis] = axis == rowAxis ? cells.rows : cells.columns;
        } else if (indices[axis] != all) {
            box.start[axis] = indices[axis];
            box.extent[axis] = 1;
        }
    }
    return box;
}

CellPosition Slice::cellOf(const Coordinate& coordinate) const {
    return {rowAxis == Pooling::noAxis ? 0 : coordinate[rowAxis],
            columnAxis == Pooling::noAxis ? 0 : coordinate[columnAxis]};
}

std::optional<CellRect> Slice::cellsOf(const Box& box) const {
    for (const int axis : otherAxes())
        if (indices[axis] != all &&
            (indices[axis] < box.start[axis] || indices[axis] >= box.start[axis] + box.extent[axis]))
            return std::nullopt;
    const CellPosition first = cellOf(box.start);
    const CellPosition size = cellOf(box.extent);
    return CellRect{first.row, first.column, std::max<Index>(size.row, 1), std::max<Index>(size.column, 1)};
}

bool Slice::holds(const Coordinate& coordinate) const {
    return coordinate.size() == shape.size() && through(coordinate) == *this;
}

Slice Slice::through(const Coordinate& coordinate) const {
    Slice moved = *this;
    for (const int axis : otherAxes())
        if (indices[axis] != all)
            moved.indices[axis] = coordinate[axis];
    return moved;
}

QString Slice::text(const std::optional<CellRect>& cells) const {
    const Box box = boxOf(cells.value_or(whole()));
    QStringList parts;
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        if (!isDrawn(axis))
            parts << (indices[axis] == all ? "all" : QString::number(indices[axis]));
        else
            parts << (cells ? QString("%1:%2").arg(box.start[axis]).arg(box.start[axis] + box.extent[axis]) : ":");
    }
    return '[' + parts.join(", ") + ']';
}

} // namespace ts::gui
