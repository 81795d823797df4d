#pragma once

#include "core/base/Control.h"
#include "core/base/Error.h"

#include <vector>

namespace ts::gui {

/// Reads on in a source that grows, and adds its warnings. If that fails, what was read stays on show.
template <class Reader, class Latest>
void readOn(Reader& reader, Latest& latest, std::vector<Problem>& problems, const Control& control) try {
    latest = reader.update(control);
    problems.insert(problems.end(), latest->warnings.begin(), latest->warnings.end());
} catch (const Error& error) {
    problems.push_back(error.problem());
}

} // namespace ts::gui
