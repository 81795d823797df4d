#pragma once

#include "core/compare/NamePairing.h"
#include "core/dumps/Dump.h"

namespace ts {

struct Entry;

/// Two entries that make a row. Either is null if the other has no partner.
struct Partnership {
    const Entry* baseline = nullptr;
    const Entry* target = nullptr;
    PairedBy by = PairedBy::Names;
    View view;
    /// An earlier one has the same baseline, which is fused or tied.
    bool isRepeat = false;
};

/// All ranks' tensors of one name and step; or, where steps are concatenated, of one name.
struct Entry {
    using Files = std::vector<const DumpEntry*>;

    std::optional<Index> step;
    /// By rising step, and then by rising rank.
    std::vector<Files> steps;
    std::vector<Partnership> partners;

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
    /// The steps from `end` on are left out.
    Entries(const Dump& dump, std::optional<Index> onlyStep, std::optional<Index> end, bool concatenatesSteps);

    /// The values of a step's cu_seqlens_q; none if there is no such tensor.
    std::vector<Index> sequenceEndsAt(Index step) const;

    std::string path;
    std::vector<Entry> entries;
    std::vector<TensorName> names;
    /// For each name, the index of its entry at each step.
    std::vector<std::map<std::optional<Index>, std::size_t>> steps;
    /// Of the whole dump, rising.
    std::vector<Index> ranks;
    Index elementsAfterEnd = 0;
    bool hasLlamaCppNodes = false;

private:
    std::map<Index, TensorPtr> m_sequenceEnds;
};

} // namespace ts
