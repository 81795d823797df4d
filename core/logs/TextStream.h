#pragma once

#include "core/base/Bytes.h"
#include "core/base/Control.h"
#include "core/tensor/Shape.h"
#include "core/text/Unicode.h"

namespace ts::logs {

/// Whole lines of valid UTF-8, each ended by LF; or else the file's last line, which has no end.
struct Lines {
    std::string_view text;
    Index firstNumber = 1;

    bool isUnfinished() const { return !text.ends_with('\n'); }

    /// Calls `visit(line, number)` with each line that is not blank, less its end. Returns the next line's number.
    template <class Visit> Index forEach(Visit visit) const {
        Index number = firstNumber;
        for (std::size_t start = 0; start < text.size(); ++number) {
            const std::string_view line = text.substr(start, text.find('\n', start) - start);
            start += line.size() + 1;
            if (line.find_first_not_of(" \t") != std::string_view::npos)
                visit(line, number);
        }
        return number;
    }
};

/// Turns a file in UTF-8 or UTF-16, with any line ends, into Lines. It goes on where it stopped, so the file may grow.
class TextStream {
public:
    /// The text has this many readable bytes after it, for simdjson.
    static constexpr std::size_t padding = 64;
    /// A longer line is dropped.
    static constexpr std::size_t longestLine = 256 << 20;

    void read(const Bytes& file, bool takesUnfinished, const Control& control,
              const std::function<void(const Lines&)>& take);
    /// The first line that was too long, if any.
    const std::optional<Index>& droppedLine() const { return m_droppedLine; }

private:
    void decodeUpTo(std::uint64_t end, const Bytes& file, bool takesUnfinished);
    void normalise(std::size_t from);
    void hand(std::size_t count, const std::function<void(const Lines&)>& take);

    std::uint64_t m_offset = 0;
    std::optional<TextDecoder> m_decoder;
    std::string m_pending;
    bool m_afterCr = false;
    bool m_dropping = false;
    Index m_line = 1;
    std::optional<Index> m_droppedLine;
};

} // namespace ts::logs
