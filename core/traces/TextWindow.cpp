#include "core/traces/TextWindow.h"

#include "core/json/JsonCursor.h"

#include <algorithm>

namespace ts::traces {

TextWindow::TextWindow(BytesPtr file, std::size_t blockSize)
    : m_file(std::move(file)), m_blockSize(blockSize), m_nextSize(std::min<std::size_t>(blockSize, 4096)) {
    if (Gzip::isAtStartOf(*m_file))
        m_gzip.emplace(m_file);
    advance(0);
}

double TextWindow::fraction() const {
    return static_cast<double>(m_gzip ? m_gzip->position() : m_read) / std::max<double>(m_file->size(), 1);
}

void TextWindow::readAhead() {
    if (m_aheadCount || m_isLast)
        return;
    const std::size_t wanted = m_gzip ? m_nextSize : std::min<std::uint64_t>(m_nextSize, m_file->size() - m_read);
    m_ahead.resize(headroom + wanted + JsonCursor::padding);
    if (!m_gzip)
        m_file->read(m_read, wanted, &m_ahead[headroom]);
    m_aheadCount = m_gzip ? m_gzip->read(&m_ahead[headroom], wanted) : wanted;
    m_read += *m_aheadCount;
}

void TextWindow::advance(std::size_t count) {
    readAhead();
    const std::string_view rest = text().substr(count);
    const std::size_t added = std::exchange(m_aheadCount, {}).value_or(0);
    if (rest.size() <= headroom && !m_isLast) {
        m_start = headroom - rest.size();
        std::ranges::copy(rest, &m_ahead[m_start]);
        m_shown.swap(m_ahead);
        m_end = headroom + added;
    } else {
        m_shown.resize(m_end);
        m_shown.erase(0, m_start + count).append(m_ahead, m_isLast ? 0 : headroom, added);
        m_start = 0;
        m_end = m_shown.size();
    }
    m_shown.resize(m_end + JsonCursor::padding);
    std::fill_n(&m_shown[m_end], JsonCursor::padding, '\0');
    m_offset += count;
    m_isLast = m_isLast || added < m_nextSize;
    // A value that does not fit is parsed again each time, so the window doubles.
    m_nextSize = std::max(std::min(m_nextSize * 16, m_blockSize), rest.size());
}

} // namespace ts::traces
