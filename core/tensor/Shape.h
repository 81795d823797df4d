#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ts {

using Index = std::int64_t;
using Shape = std::vector<Index>;
using Coordinate = std::vector<Index>;

/// The product of the extents: 1 for no dimensions. The shape must be sane (see checkedCount).
Index countOf(const Shape& shape);
/// The product, or nothing if an extent is negative or the tensor would be too large to address.
std::optional<Index> checkedCount(const Shape& shape);

Shape rowMajorStrides(const Shape& shape);
/// The shape less its dimensions of size 1.
Shape squeezed(const Shape& shape);
Coordinate coordinateOf(Index flatIndex, const Shape& shape);
Index flatIndexOf(const Coordinate& coordinate, const Shape& shape);
/// "[8, 512]".
std::string toText(const Shape& shape);

constexpr Index divideUp(Index a, Index b) {
    return (a + b - 1) / b;
}

/// The indices from `start` to `start + extent` on every axis.
struct Box {
    Coordinate start;
    Shape extent;

    static Box whole(const Shape& shape) { return {Coordinate(shape.size(), 0), shape}; }
    Index count() const { return countOf(extent); }
    bool operator==(const Box&) const = default;
};

/// How many of a box's cells precede, in its own row-major order, the first of a part of it.
inline Index cellsBefore(const Box& part, const Box& whole) {
    return flatIndexOf(part.start, whole.extent) - flatIndexOf(whole.start, whole.extent);
}

/// Cuts a box into pieces of at most `limit` elements that follow each other in its row-major order.
class Tiling {
public:
    Tiling(Box box, Index limit);
    Index count() const { return m_count; }
    Box operator[](Index piece) const;

private:
    Box m_box;
    Shape m_step;
    Shape m_pieces;
    Index m_count = 0;
};

/// Calls `visit` with each of the few boxes that together hold `count` row-major elements from `first`, in order.
void forEachBoxOfRange(const Shape& shape, Index first, Index count, const std::function<void(const Box&)>& visit);

/// Calls `visit(first, count)` with each run of row-major neighbours in the box, in order.
void forEachRunOfBox(const Shape& shape, const Box& box, const std::function<void(Index, Index)>& visit);

/// Copies a block of elements of `size` bytes. The strides count elements.
void copyStrided(const std::byte* from, const Shape& fromStrides, std::byte* to, const Shape& toStrides,
                 const Shape& extent, std::size_t size);

} // namespace ts
