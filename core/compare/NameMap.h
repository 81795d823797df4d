#pragma once

#include "core/text/Pattern.h"

#include <vector>

namespace ts {

/// Renames the baseline's tensors by lines of `REGEX => REPLACEMENT`, applied in turn. The default renames nothing.
class NameMap {
public:
    NameMap() = default;
    /// `path` is for errors, which give the line.
    NameMap(std::string_view text, std::string path);
    static NameMap fromFile(const std::string& path);

    const std::string& path() const { return m_path; }
    const std::string& text() const { return m_text; }
    std::string rename(std::string name) const;
    /// The numbers of the lines that match none of these names when their turn comes.
    std::vector<int> idleLines(const std::vector<std::string_view>& names) const;

private:
    struct Line {
        Pattern pattern;
        std::string rewrite;
        int number;
    };

    std::string m_path;
    std::string m_text;
    std::vector<Line> m_lines;
};

} // namespace ts
