#pragma once

#include "core/traces/Gzip.h"

#include <optional>

namespace ts::traces {

/// A window that slides over the text of a plain or gzip file. What it shows is padded for a JsonCursor.
class TextWindow {
public:
    /// The window starts small, so that telling a file's kind is cheap, and grows to `blockSize`.
    TextWindow(BytesPtr file, std::size_t blockSize);

    std::string_view text() const { return std::string_view(m_shown).substr(m_start, m_end - m_start); }
    /// Of the window, in the whole text.
    std::uint64_t offset() const { return m_offset; }
    bool isLast() const { return m_isLast; }
    /// The share of the file that has been read.
    double fraction() const;
    /// Null for a plain file.
    const Gzip* gzip() const { return m_gzip ? &*m_gzip : nullptr; }

    /// Reads what advance() will need. Other threads may look at the text meanwhile.
    void readAhead();
    /// Drops the first `count` bytes and shows more.
    void advance(std::size_t count);

private:
    /// Before each block, for the rest of the one before it.
    static constexpr std::size_t headroom = 1 << 14;

    BytesPtr m_file;
    std::optional<Gzip> m_gzip;
    std::size_t m_blockSize;
    std::size_t m_nextSize;
    std::uint64_t m_read = 0;
    std::string m_shown;
    std::size_t m_start = 0;
    std::size_t m_end = 0;
    std::uint64_t m_offset = 0;
    bool m_isLast = false;
    std::string m_ahead;
    std::optional<std::size_t> m_aheadCount;
};

} // namespace ts::traces
