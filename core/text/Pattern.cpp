#include "core/text/Pattern.h"

#include "core/base/Error.h"

#include <re2/re2.h>

namespace ts {

Pattern::Pattern(const std::string& expression, const std::string& place, const std::string& file)
    : m_compiled(std::make_shared<re2::RE2>(expression, re2::RE2::Quiet)) {
    if (!m_compiled->ok())
        throw Error({.file = file,
                     .place = place,
                     .cause = "'" + expression + "' is not a regular expression: " + m_compiled->error()});
}

bool Pattern::matches(const std::string& name) const {
    return re2::RE2::PartialMatch(name, *m_compiled);
}

} // namespace ts
