#pragma once

#include "core/compare/Metrics.h"
#include "core/text/Pattern.h"

namespace ts {

/// A condition for passing, such as "rel <= 0.0085 or max_abs <= 1e-3", for the pairs whose names match.
class Rule {
public:
    /// Throws an Error that names what it cannot parse.
    Rule(const std::string& names, const std::string& condition);

    bool appliesTo(const std::string& name) const { return m_names.matches(name); }
    bool holdsFor(const Differences& differences) const { return m_condition(differences); }
    const std::string& text() const { return m_text; }

private:
    Pattern m_names;
    std::function<bool(const Differences&)> m_condition;
    std::string m_text;
};

} // namespace ts
