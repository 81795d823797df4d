#pragma once

#include "core/logs/ConsoleLine.h"

namespace ts::logs {

/// One grammar for every trainer, which docs/logs.md describes. The line must have no escapes.
ConsoleLine parseConsoleLine(std::string_view line);

} // namespace ts::logs
