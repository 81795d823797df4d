#pragma once

#include "core/compare/PlainDifferences.h"

namespace ts {

/// The settings of two models that mean the same and differ, under the baseline's keys. Each side's are a GGUF file's
/// metadata or a config.json.
std::vector<PlainDifference> settingDifferences(const Dump& baseline, const Dump& target,
                                                const PairingOptions& options);

} // namespace ts
