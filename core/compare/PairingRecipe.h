#pragma once

#include "core/compare/Pairing.h"

namespace ts {

/// How two dumps pair, as a person writes it down.
struct PairingRecipe {
    /// The text of a --map file.
    std::string map;
    /// Lines of `REGEX=DIMS`, each perhaps after "baseline:" or "target:". Blank ones and comments are skipped.
    std::string dims;
    bool perRank = false;
    bool concatenatesSteps = false;

    /// Throws an Error with the line.
    PairingOptions options() const;
    /// Adds a line to the map that pairs two names.
    void pairByHand(const std::string& baselineName, const std::string& targetName);
    bool operator==(const PairingRecipe&) const = default;
};

} // namespace ts
