#pragma once

#include "core/compare/Passes.h"
#include "core/compare/RunKind.h"

namespace ts {

/// What the pairing finds besides its rows.
struct PairingFindings {
    std::optional<Parting> parting;
    /// The baseline's elements that have no row, as they follow the parting or depend on the layout of the batch.
    Index elementsLeftOut = 0;
    /// The name of the baseline from which on nothing pairs, though both dumps go on alike; or empty.
    std::string firstLost;
    RunKind kind = RunKind::Execution;
};

/// The rows of a comparison in execution order. It reads the tensors that mark padding and sequences, and samples of
/// those that do not pair by name. The rows that can be measured are Pending.
std::vector<PairRow> pairDumps(const Dump& baseline, const Dump& target, const PairingOptions& options,
                               PairingFindings& findings, std::vector<Problem>& warnings, const Control& control);

/// The dump whose order the rows have.
inline const Dump& leaderOf(const Dump& baseline, const Dump& target) {
    return baseline.hasSteps() || !target.hasSteps() ? baseline : target;
}

} // namespace ts
