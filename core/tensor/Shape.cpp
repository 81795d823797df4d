#include "core/tensor/Shape.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace ts {
namespace {

/// Steps to the next position of the first `rank` axes; false after the last.
bool advance(Coordinate& position, const Shape& extent, std::size_t rank) {
    for (std::size_t axis = rank; axis-- > 0;) {
        if (++position[axis] < extent[axis])
            return true;
        position[axis] = 0;
    }
    return false;
}

/// An axis of a strided copy.
struct CopyAxis {
    Index count = 1;
    Index from = 0;
    Index to = 0;
};

/// A transposition goes in tiles, whose lines on both sides stay in the cache.
template <Index size> void copyPlane(const std::byte* from, std::byte* to, CopyAxis outer, CopyAxis inner) {
    if (inner.from == 1 && inner.to == 1) {
        for (Index line = 0; line < outer.count; ++line)
            std::memcpy(to + line * outer.to * size, from + line * outer.from * size, inner.count * size);
        return;
    }
    const Index width = outer.count > 1 ? 8 : inner.count;
    constexpr Index height = 64;
    for (Index top = 0; top < outer.count; top += height)
        for (Index left = 0; left < inner.count; left += width)
            for (Index line = top; line < std::min(top + height, outer.count); ++line)
                for (Index i = left, end = std::min(left + width, inner.count); i < end; ++i)
                    std::memcpy(to + (line * outer.to + i * inner.to) * size,
                                from + (line * outer.from + i * inner.from) * size, size);
}

} // namespace

Index countOf(const Shape& shape) {
    Index count = 1;
    for (const Index extent : shape)
        count *= extent;
    return count;
}

std::optional<Index> checkedCount(const Shape& shape) {
    constexpr Index limit = Index{1} << 56; // leaves room to multiply by an element's size
    Index product = 1;
    for (const Index extent : shape)
        if (extent < 0 || __builtin_mul_overflow(product, std::max<Index>(extent, 1), &product) || product > limit)
            return std::nullopt;
    return countOf(shape);
}

Shape rowMajorStrides(const Shape& shape) {
    Shape strides(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis-- > 1;)
        strides[axis - 1] = strides[axis] * shape[axis];
    return strides;
}

Shape squeezed(const Shape& shape) {
    Shape result = shape;
    std::erase(result, 1);
    return result;
}

Coordinate coordinateOf(Index flatIndex, const Shape& shape) {
    Coordinate coordinate(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        coordinate[axis] = flatIndex % shape[axis];
        flatIndex /= shape[axis];
    }
    return coordinate;
}

Index flatIndexOf(const Coordinate& coordinate, const Shape& shape) {
    Index index = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        index = index * shape[axis] + coordinate[axis];
    return index;
}

std::string toText(const Shape& shape) {
    std::string text = "[";
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        text.append(axis == 0 ? "" : ", ").append(std::to_string(shape[axis]));
    return text + "]";
}

Tiling::Tiling(Box box, Index limit) : m_box(std::move(box)), m_step(m_box.extent), m_pieces(m_box.extent) {
    if (m_box.count() == 0)
        return;
    for (std::size_t axis = m_step.size(); axis-- > 0;) {
        const Index extent = m_box.extent[axis];
        m_step[axis] = std::clamp<Index>(limit, 1, extent);
        m_pieces[axis] = divideUp(extent, m_step[axis]);
        limit /= extent;
    }
    m_count = countOf(m_pieces);
}

Box Tiling::operator[](Index piece) const {
    Box result{coordinateOf(piece, m_pieces), m_step};
    for (std::size_t axis = 0; axis < m_step.size(); ++axis) {
        const Index offset = result.start[axis] * m_step[axis];
        result.start[axis] = m_box.start[axis] + offset;
        result.extent[axis] = std::min(m_step[axis], m_box.extent[axis] - offset);
    }
    return result;
}

void forEachBoxOfRange(const Shape& shape, Index first, Index count, const std::function<void(const Box&)>& visit) {
    const Shape strides = rowMajorStrides(shape);
    while (count > 0) {
        Box box{coordinateOf(first, shape), shape};
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            box.extent[axis] = 1;
            if (first % strides[axis] == 0 && strides[axis] <= count) {
                box.extent[axis] = std::min(count / strides[axis], shape[axis] - box.start[axis]);
                break;
            }
        }
        visit(box);
        first += box.count();
        count -= box.count();
    }
}

void forEachRunOfBox(const Shape& shape, const Box& box, const std::function<void(Index, Index)>& visit) {
    if (box.count() == 0)
        return;
    std::size_t outer = shape.size();
    Index run = 1;
    while (outer > 0) {
        run *= box.extent[--outer];
        if (box.extent[outer] != shape[outer])
            break;
    }
    const Index origin = flatIndexOf(box.start, shape);
    Coordinate position(shape.size(), 0);
    do
        visit(origin + flatIndexOf(position, shape), run);
    while (advance(position, box.extent, outer));
}

void copyStrided(const std::byte* from, const Shape& fromStrides, std::byte* to, const Shape& toStrides,
                 const Shape& extent, std::size_t size) {
    if (countOf(extent) == 0)
        return;
    // Axes of one element are left out, so that the innermost loops have work to do.
    std::vector<CopyAxis> axes(2);
    for (std::size_t axis = 0; axis < extent.size(); ++axis)
        if (extent[axis] > 1)
            axes.push_back({extent[axis], fromStrides[axis], toStrides[axis]});
    const CopyAxis inner = axes.back();
    axes.pop_back();
    std::swap(axes.back(), *std::ranges::min_element(axes, {}, [](const CopyAxis& axis) {
                  return axis.count == 1 ? std::numeric_limits<Index>::max() : std::min(axis.from, axis.to);
              }));
    const CopyAxis outer = axes.back();
    axes.pop_back();
    const auto copy = size == 1   ? copyPlane<1>
                      : size == 2 ? copyPlane<2>
                      : size == 4 ? copyPlane<4>
                      : size == 8 ? copyPlane<8>
                                  : copyPlane<16>;
    Shape counts(axes.size());
    std::ranges::transform(axes, counts.begin(), &CopyAxis::count);
    Coordinate position(axes.size(), 0);
    do {
        Index fromOffset = 0;
        Index toOffset = 0;
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            fromOffset += position[axis] * axes[axis].from;
            toOffset += position[axis] * axes[axis].to;
        }
        copy(from + fromOffset * size, to + toOffset * size, outer, inner);
    } while (advance(position, counts, axes.size()));
}

} // namespace ts
