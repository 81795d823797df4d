#pragma once

#include "core/compare/NameMap.h"
#include "core/compare/PairRow.h"
#include "core/dumps/Dump.h"

namespace ts {

/// Gives a dims string to the entries whose own name matches.
struct DimsRule {
    /// From `REGEX=DIMS`. Throws an Error at `place` if either part is bad.
    static DimsRule parse(const std::string& text, std::optional<Side> side, const std::string& place);

    Pattern names;
    std::string dims;
    /// Nothing for both.
    std::optional<Side> side;
};

struct PairingOptions {
    NameMap map;
    /// Target step n pairs with baseline step n + stepOffset.
    Index stepOffset = 0;
    /// Take only this step of that side. With both set, the two pair whatever the offset.
    std::optional<Index> baselineStep;
    std::optional<Index> targetStep;
    /// The first that matches wins.
    std::vector<DimsRule> dims;
    /// Compare SGLang dumps rank by rank, and join nothing.
    bool perRank = false;
    bool concatenatesSteps = false;
    /// Keep only the rows whose name matches the first and not the second.
    std::optional<Pattern> filter;
    std::optional<Pattern> exclude;
    /// The value of --padding.
    std::string padding = "none";

    /// The baseline's step less the target's that it pairs with.
    Index stepDistance() const { return baselineStep && targetStep ? *baselineStep - *targetStep : stepOffset; }
    bool excludes(const std::string& name) const { return exclude && exclude->matches(name); }
    bool keeps(const std::string& name) const { return (!filter || filter->matches(name)) && !excludes(name); }
};

/// The rows of a comparison in execution order, with no tensor read but those that mark padding. Those that can be
/// measured are Pending.
std::vector<PairRow> pairDumps(const Dump& baseline, const Dump& target, const PairingOptions& options,
                               std::vector<Problem>& warnings);

/// The dump whose order the rows have.
inline const Dump& leaderOf(const Dump& baseline, const Dump& target) {
    return baseline.hasSteps() || !target.hasSteps() ? baseline : target;
}

} // namespace ts
