#pragma once

#include "core/compare/NamePairing.h"
#include "core/dumps/Dump.h"

namespace ts {

/// All ranks' tensors of one name and step; or, where steps are concatenated, of one name.
struct Entry {
    using Files = std::vector<const DumpEntry*>;

    std::optional<Index> step;
    /// By rising step, and then by rising rank.
    std::vector<Files> steps;
    const Entry* partner = nullptr;

    const DumpEntry& first() const { return *steps.front().front(); }
    /// Rising.
    std::vector<Index> ranks() const;
    /// Only that rank's tensors. It has no steps if there are none.
    Entry ofRank(Index rank) const;
    /// Null if every file could be read.
    const DumpEntry* damaged() const;
};

/// A dump's entries, in its order.
struct Entries {
    Entries(const Dump& dump, std::optional<Index> onlyStep, bool concatenatesSteps);

    /// The values of a step's cu_seqlens_q; none if there is no such tensor.
    std::vector<Index> sequenceEndsAt(Index step) const;

    std::string path;
    std::vector<Entry> entries;
    std::vector<TensorName> names;
    /// For each name, the index of its entry at each step.
    std::vector<std::map<std::optional<Index>, std::size_t>> steps;
    /// Of the whole dump, rising.
    std::vector<Index> ranks;

private:
    std::map<Index, TensorPtr> m_sequenceEnds;
};

} // namespace ts
