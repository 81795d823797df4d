#pragma once

#include "core/compare/Pairing.h"
#include "core/json/JsonWriter.h"

namespace ts {

/// A number, boolean, text or list that both dumps hold, and that is not the same in both.
struct PlainDifference {
    std::string name;
    /// The target's, or else the baseline's.
    std::optional<Index> step;
    Json baseline;
    Json target;
    /// It is one of the model's settings, which always count.
    bool isSetting = false;

    /// SGLang gives each request a random id, so these differ between any two runs.
    bool isExpected() const { return name.substr(0, name.find_first_of("[#.")) == "rids"; }
    /// "sm_scale, step 1: 0.125 and 0.0625".
    std::string text() const;
};

/// Values pair as tensors do, by name and step, and each rank with the same rank. Ranks that differ alike give one
/// difference. The steps from `targetEnd` on are left out.
std::vector<PlainDifference> plainDifferences(const Dump& baseline, const Dump& target, const PairingOptions& options,
                                              std::optional<Index> targetEnd, std::vector<Problem>& warnings);

/// The member "plain_differences".
void writePlainDifferences(JsonWriter& json, const std::vector<PlainDifference>& differences);
/// It owns its rows.
Table plainDifferenceTable(std::vector<PlainDifference> differences);

} // namespace ts
