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
    /// Go on by convention, value and template where the names end.
    bool goesBeyondNames = false;
    /// Give a pair that was made by name or map the view that its values confirm.
    bool adapts = false;
    /// Take no notice of input_ids, and join steps along their first axis unless the dims say otherwise.
    bool keepsPositions = true;
    bool findsLogits = false;
    /// Further names of logits.
    std::optional<Pattern> logits;

    /// The baseline's step less the target's that it pairs with.
    Index stepDistance() const { return baselineStep && targetStep ? *baselineStep - *targetStep : stepOffset; }
    bool isLogits(const std::string& name) const { return namesLogits(name) || (logits && logits->matches(name)); }
    bool excludes(const std::string& name) const { return exclude && exclude->matches(name); }
    bool keeps(const std::string& name) const { return (!filter || filter->matches(name)) && !excludes(name); }
};

} // namespace ts
