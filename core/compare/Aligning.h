#pragma once

#include "core/compare/Entries.h"
#include "core/compare/Pairing.h"

namespace ts {

/// Makes the rows of paired entries: it joins their ranks and steps, and matches their axes. No values are read.
class Aligner {
public:
    Aligner(const Entries& baseline, const Entries& target, const PairingOptions& options,
            std::vector<Problem>& warnings)
        : m_sides{&baseline, &target}, m_options(options), m_warnings(warnings) {}

    /// One row, or one for each rank. Either entry may be null.
    void addRows(const Entry* baseline, const Entry* target, std::vector<PairRow>& rows) const;

private:
    struct Assembled;

    /// As written, from the options or else from the files.
    const std::string* dimsOf(const Entry& entry, Side side) const;
    PairRow rowOf(const Entry* baseline, const Entry* target, std::optional<Index> rank) const;
    Assembled assemble(const Entry& entry, Side side, bool isOneRank, Alignment& alignment) const;
    void align(PairRow& row, const Entry& baseline, const Entry& target) const;

    std::array<const Entries*, 2> m_sides;
    const PairingOptions& m_options;
    std::vector<Problem>& m_warnings;
};

} // namespace ts
