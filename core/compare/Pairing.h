#pragma once

#include "core/compare/NameMap.h"
#include "core/compare/PairRow.h"
#include "core/dumps/Dump.h"

namespace ts {

struct PairingOptions {
    NameMap map;
    /// Target step n pairs with baseline step n + stepOffset.
    Index stepOffset = 0;
    /// Take only this step of that side. With both set, the two pair whatever the offset.
    std::optional<Index> baselineStep;
    std::optional<Index> targetStep;
};

/// The rows of a comparison in execution order, with no tensor read. Those that can be measured are Pending.
std::vector<PairRow> pairDumps(const Dump& baseline, const Dump& target, const PairingOptions& options,
                               std::vector<Problem>& warnings);

} // namespace ts
