#include "core/compute/RotatedRows.h"

#include "core/compute/Chunks.h"

namespace ts {

void RotatedRows::readBox(const Box& box, std::byte* out) const {
    const Index dim = m_rotation.dim;
    if (box.extent[1] == dim)
        return rotate(box.start[0], box.extent[0], out);
    const Index step = std::max<Index>(readElements(*m_rows) / dim, 1);
    const std::size_t size = sizeOf(type());
    for (Index row = box.start[0], end = row + box.extent[0]; row < end; row += step) {
        const Index rows = std::min(step, end - row);
        copyStrided(wholeRows(row, rows)->data() + box.start[1] * size, {dim, 1}, out, {box.extent[1], 1},
                    {rows, box.extent[1]}, size);
        out += rows * box.extent[1] * size;
    }
}

void RotatedRows::rotate(Index first, Index rows, std::byte* out) const {
    m_backend->rotateRows(m_rotation, *m_rows, first * m_rotation.dim, rows * m_rotation.dim, out);
}

/// A long row is read in many parts, each of which needs all of it rotated.
std::shared_ptr<const RotatedRows::Rows> RotatedRows::wholeRows(Index first, Index rows) const {
    if (auto known = m_recent.find({first, rows}))
        return known;
    auto result = std::make_shared<Rows>(rows * m_rotation.dim * sizeOf(type()));
    rotate(first, rows, result->data());
    m_recent.insert({first, rows}, result);
    return result;
}

} // namespace ts
