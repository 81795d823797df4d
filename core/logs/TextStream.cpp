#include "core/logs/TextStream.h"

#include <algorithm>
#include <utility>

namespace ts::logs {
namespace {

Index lineCount(std::string_view text) {
    constexpr std::size_t run = 128; // a loop of a fixed length, which the compiler vectorises
    Index count = 0;
    for (; text.size() >= run; text.remove_prefix(run)) {
        std::uint8_t ends = 0;
        for (std::size_t at = 0; at < run; ++at)
            ends += text[at] == '\n' ? 1 : 0;
        count += ends;
    }
    return count + std::ranges::count(text, '\n');
}

} // namespace

void TextStream::read(const Bytes& file, bool takesUnfinished, const Control& control,
                      const std::function<void(const Lines&)>& take) {
    constexpr std::uint64_t chunk = 4 << 20;
    if (!m_decoder && (file.size() >= TextDecoder::longestSignature || takesUnfinished))
        m_decoder.emplace(file.head(TextDecoder::longestSignature));
    while (m_decoder && m_offset < file.size()) {
        control.check();
        const std::size_t from = m_pending.size();
        decodeUpTo(std::min(m_offset + chunk, file.size()), file, takesUnfinished);
        normalise(from);
        if (m_dropping)
            m_pending.erase(0, m_pending.find('\n'));
        if (const std::size_t end = std::string_view(m_pending).substr(from).rfind('\n');
            end != std::string_view::npos) {
            m_dropping = false;
            hand(from + end + 1, take);
        } else if (m_pending.size() > longestLine) {
            m_dropping = true;
            m_pending.clear();
            m_droppedLine = m_droppedLine.value_or(m_line);
        }
        control.report(static_cast<double>(m_offset) / static_cast<double>(file.size()));
    }
    if (takesUnfinished && !m_pending.empty())
        hand(m_pending.size(), take);
    m_pending.shrink_to_fit();
}

void TextStream::decodeUpTo(std::uint64_t end, const Bytes& file, bool takesUnfinished) {
    constexpr std::uint64_t piece = 128 << 10; // it stays in the cache between reading and decoding
    m_pending.reserve(m_pending.size() + end - m_offset + padding);
    for (std::string bytes; m_offset < end;) {
        bytes.resize(std::min(piece, end - m_offset));
        file.read(m_offset, bytes.size(), bytes.data());
        m_offset += bytes.size();
        m_decoder->decode(bytes, takesUnfinished && m_offset == file.size(), m_pending);
    }
}

void TextStream::normalise(std::size_t from) {
    if (!m_afterCr && m_pending.find('\r', from) == std::string::npos &&
        m_pending.find('\0', from) == std::string::npos)
        return;
    for (const char c : std::string_view(m_pending).substr(from))
        if (c != '\0' && !(std::exchange(m_afterCr, c == '\r') && c == '\n'))
            m_pending[from++] = c == '\r' ? '\n' : c;
    m_pending.resize(from);
}

void TextStream::hand(std::size_t count, const std::function<void(const Lines&)>& take) {
    m_pending.append(padding, ' ');
    const std::string_view text(m_pending.data(), count);
    take({text, m_line});
    m_line += lineCount(text);
    m_pending.resize(m_pending.size() - padding);
    m_pending.erase(0, count);
}

} // namespace ts::logs
