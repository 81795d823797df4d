#include "app/gui/plots/NameFilter.h"

#include "core/base/Text.h"

namespace ts::gui {

NameFilter::NameFilter(const QString& text) : m_pattern(lowerCase(text.trimmed().toStdString())) {
    if (m_pattern.find_first_of("*?") == std::string::npos)
        m_pattern = "*" + m_pattern + "*";
}

bool NameFilter::operator()(std::string_view name) const {
    // On a mismatch only the last star needs to take more, so there is no recursion.
    std::size_t at = 0;
    std::size_t afterStar = std::string::npos;
    std::size_t resume = 0;
    for (std::size_t i = 0; i < name.size();) {
        const char c = name[i] >= 'A' && name[i] <= 'Z' ? static_cast<char>(name[i] - 'A' + 'a') : name[i];
        if (at < m_pattern.size() && m_pattern[at] == '*') {
            afterStar = ++at;
            resume = i;
            if (at == m_pattern.size())
                return true;
        } else if (at < m_pattern.size() && (m_pattern[at] == '?' || m_pattern[at] == c)) {
            ++at;
            ++i;
        } else if (afterStar == std::string::npos) {
            return false;
        } else {
            at = afterStar;
            i = ++resume;
        }
    }
    return m_pattern.find_first_not_of('*', at) == std::string::npos;
}

} // namespace ts::gui
