#include "core/rotate/BoxWriter.h"

#include <utility>

namespace ts {

void BoxWriter::add(const Box& box, std::string values) {
    Box next = m_box;
    next.start[2] += std::exchange(next.extent[2], box.extent[2]);
    if (next != box || m_box.count() * m_size >= m_budget) {
        flush();
        m_box = {box.start, {box.extent[0], box.extent[1], 0}};
    }
    m_box.extent[2] += box.extent[2];
    m_parts.push_back(std::move(values));
}

void BoxWriter::flush() {
    const std::size_t lines = m_box.extent[0] * m_box.extent[1];
    std::size_t line = 0;
    std::string joined;
    forEachRunOfBox(m_shape, m_box, [&](Index first, Index length) {
        std::uint64_t offset = m_start + first * m_size;
        const std::size_t end = line + length / m_box.extent[2];
        if (m_parts.size() == 1) {
            const std::string_view all = m_parts.front();
            return m_file.writeAt(offset, all.substr(all.size() / lines * std::exchange(line, end), length * m_size));
        }
        for (; line < end; offset += joined.size()) {
            for (joined.clear(); line < end && joined.size() < 1 << 18; ++line)
                for (const std::string& part : m_parts)
                    joined.append(part, part.size() / lines * line, part.size() / lines);
            m_file.writeAt(offset, joined);
        }
    });
    m_parts.clear();
    m_box.extent[2] = 0;
}

} // namespace ts
