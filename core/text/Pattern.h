#pragma once

#include <memory>
#include <string>

namespace re2 {
class RE2;
}

namespace ts {

/// A regular expression in RE2's syntax, which may match anywhere in a name.
class Pattern {
public:
    /// Throws an Error at `file` and `place` if the expression is bad.
    Pattern(const std::string& expression, const std::string& place, const std::string& file = {});

    bool matches(const std::string& name) const;
    const re2::RE2& compiled() const { return *m_compiled; }

private:
    std::shared_ptr<const re2::RE2> m_compiled;
};

} // namespace ts
