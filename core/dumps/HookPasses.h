#pragma once

#include "core/dumps/Folder.h"

#include <span>

namespace ts {

/// Adds the files that SGLang's forward hook wrote in one process, each value at the step in which it ran. Returns how
/// many values are of no kind that we read.
Index addPasses(Dump& dump, std::span<FileOutcome> passes, std::span<const RunPlace> places);

} // namespace ts
