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

private:
    struct Line {
        Pattern pattern;
        std::string rewrite;
    };

    std::string m_path;
    std::string m_text;
    std::vector<Line> m_lines;
};

} // namespace ts
