#include "core/base/ByteReader.h"

#include "core/base/Error.h"

#include <algorithm>

namespace ts {

void ByteReader::skip(std::uint64_t count) {
    m_bytes->require(m_position, count, m_what);
    m_position += count;
}

std::string_view ByteReader::at(std::uint64_t offset, std::uint64_t count) {
    constexpr std::uint64_t page = 2048;
    if (offset <= m_head.size() && count <= m_head.size() - offset)
        return {m_head.data() + offset, count};
    m_bytes->require(offset, count, m_what);
    if (offset + count <= page) {
        m_head = m_bytes->read(0, std::min(page, size()));
        return std::string_view(m_head).substr(offset, count);
    }
    if (offset < m_windowOffset || offset + count > m_windowOffset + m_window.size()) {
        m_window = m_bytes->read(offset, std::min(std::max(count, page), size() - offset));
        m_windowOffset = offset;
    }
    return std::string_view(m_window).substr(offset - m_windowOffset, count);
}

std::string_view ByteReader::take(std::uint64_t count) {
    const std::string_view result = at(m_position, count);
    m_position += count;
    return result;
}

void ByteReader::fail(const std::string& cause) const {
    throwDamaged(path(), std::string(m_what) + (m_what.empty() ? "" : ", ") + "byte " + std::to_string(m_position),
                 cause);
}

} // namespace ts
