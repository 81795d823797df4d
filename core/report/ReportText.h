#pragma once

#include "core/report/Report.h"

namespace ts {

/// One file with no script and nothing to fetch.
std::string reportHtml(const Report& report);
/// The verdict, the summary, the notes and the inputs, for a pull request.
std::string reportMarkdown(const Report& report);

} // namespace ts
