#pragma once

#include "core/base/Control.h"
#include "core/watch/Record.h"

namespace ts::watch {

/// The tensors that are climbing toward their limits at the end of the record, or else were before its finding. The
/// nearest to its limit comes first.
std::vector<Growth> growthIn(const Record& record, const Control& control = {});

} // namespace ts::watch
