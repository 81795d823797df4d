#include "core/watch/LineCursor.h"

#include "core/base/Error.h"
#include "core/base/InputFile.h"

#include <utility>

namespace ts::watch {

bool LineCursor::reopen(const std::string& path) {
    m_file = openInputFile(path);
    m_buffer.clear();
    m_taken = 0;
    return m_file->size() >= m_offset && m_file->read(0, m_opening.size()) == m_opening &&
           m_file->read(m_offset - m_ending.size(), m_ending.size()) == m_ending;
}

std::optional<std::string> LineCursor::next() {
    constexpr std::uint64_t piece = 128 << 10;
    constexpr std::size_t longestLine = 64 << 20;
    std::size_t end = m_buffer.find('\n', m_taken);
    while (end == std::string::npos) {
        m_buffer.erase(0, std::exchange(m_taken, 0));
        const std::size_t held = m_buffer.size();
        if (m_offset + held == m_file->size())
            return std::nullopt;
        if (held > longestLine)
            throw Error({m_file->path(), "line " + std::to_string(m_line + 1), "it is longer than 64 MiB"});
        m_buffer += m_file->read(m_offset + held, std::min(piece, m_file->size() - m_offset - held));
        end = m_buffer.find('\n', held);
    }
    m_ending.assign(m_buffer, m_taken, end + 1 - m_taken);
    if (m_opening.size() < piece)
        m_opening += m_ending;
    m_taken = end + 1;
    m_offset += m_ending.size();
    ++m_line;
    return m_ending.substr(0, m_ending.size() - 1);
}

} // namespace ts::watch
