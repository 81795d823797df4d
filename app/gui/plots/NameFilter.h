#pragma once

#include <QString>

#include <string>

namespace ts::gui {

/// Whether a name has the filter's text in it, in any case; or, if that has * or ?, matches it as a wildcard.
class NameFilter {
public:
    explicit NameFilter(const QString& text = {});
    bool operator()(std::string_view name) const;

private:
    std::string m_pattern;
};

} // namespace ts::gui
