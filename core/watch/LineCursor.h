#pragma once

#include "core/base/Bytes.h"
#include "core/tensor/Shape.h"

#include <optional>

namespace ts::watch {

/// Takes the whole lines of a file that is being appended to, one at a time.
class LineCursor {
public:
    /// Looks at the file as it is now. Returns false if it no longer holds what was read.
    bool reopen(const std::string& path);
    /// Without its newline. Nothing at the end, or if the last line is not whole yet. Throws an Error.
    std::optional<std::string> next();

    /// Of the last line that was taken, from 1.
    Index lineNumber() const { return m_line; }
    double fractionRead() const { return static_cast<double>(m_offset + 1) / static_cast<double>(m_file->size() + 1); }

private:
    BytesPtr m_file;
    /// Where the next line starts.
    std::uint64_t m_offset = 0;
    Index m_line = 0;
    /// The file from the next line on starts at `m_taken`.
    std::string m_buffer;
    std::size_t m_taken = 0;
    /// The first and the last bytes that were taken, which another run would change.
    std::string m_opening;
    std::string m_ending;
};

} // namespace ts::watch
