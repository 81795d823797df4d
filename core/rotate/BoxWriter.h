#pragma once

#include "core/base/OutputFile.h"
#include "core/tensor/Shape.h"

namespace ts {

/// Writes boxes of a file's [outer, dim, inner] values. Those that follow each other along the last axis wait until
/// they fill `budget` bytes, since a write of a few values costs as much as one of hundreds.
class BoxWriter {
public:
    /// The values, of `size` bytes each, begin at byte `start`.
    BoxWriter(OutputFile& file, std::uint64_t start, Shape shape, std::size_t size, std::size_t budget = 128 << 20)
        : m_file(file), m_start(start), m_shape(std::move(shape)), m_size(size), m_budget(budget) {}

    void add(const Box& box, std::string values);
    /// Call it after the last.
    void flush();

private:
    OutputFile& m_file;
    std::uint64_t m_start;
    Shape m_shape;
    std::size_t m_size;
    std::size_t m_budget;
    /// All that waits, and the values of each of its parts.
    Box m_box{Coordinate(3), Shape(3)};
    std::vector<std::string> m_parts;
};

} // namespace ts
