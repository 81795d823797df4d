#pragma once

#include "core/accuracy/Record.h"
#include "core/compute/Backend.h"

namespace ts {

/// A record for each real floating-point tensor, of one step if that is given, as the one worker "tensors".
RunRecordsPtr recordsOfDump(const DumpPtr& dump, std::optional<Index> step, const Backend& backend,
                            const Control& control = {}, bool keepsQuantised = false);

} // namespace ts
