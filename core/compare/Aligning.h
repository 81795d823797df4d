#pragma once

#include "core/compare/Pairing.h"
#include "core/compare/StepAxes.h"

namespace ts {

/// Makes the rows of paired entries: it joins their ranks and steps, takes the tokens that both have, applies their
/// view and matches their axes. No values are read, but for the samples of --adapt.
class Aligner {
public:
    Aligner(const Entries& baseline, const Entries& target, const Passes& passes, const PairingOptions& options,
            std::vector<Problem>& warnings);

    /// One row, or one for each rank. Either entry may be null. It adds none, and returns false, for a pair whose
    /// tokens must be lined up and lie on no one axis.
    bool addRows(const Partnership& pair, std::vector<PairRow>& rows) const;
    /// An entry as it would stand in a row, before any view; null if it cannot be put together.
    TensorPtr assembledAlone(const Entry& entry, Side side) const;

private:
    struct Assembled;
    using Sides = std::array<Assembled, 2>;

    /// As written, from the options or else from the files.
    const std::string* dimsOf(const Entry& entry, Side side) const;
    const SharedTokens* sharedTokensOf(const Partnership& pair) const;
    std::optional<PairRow> rowOf(const Partnership& pair, std::optional<Index> rank) const;
    Assembled assemble(const Entry& entry, const Entry* partner, Side side, bool isOneRank, Alignment& alignment) const;
    bool align(PairRow& row, const Partnership& pair) const;
    bool takeSharedTokens(PairRow& row, Sides& sides, const SharedTokens& shared) const;
    void cutToCommonTokens(const PairRow& row, Sides& sides) const;
    /// Returns false if that gives the row a problem.
    bool applyView(PairRow& row, Sides& sides, const Partnership& pair) const;

    std::array<const Entries*, 2> m_sides;
    const Passes& m_passes;
    const PairingOptions& m_options;
    std::vector<Problem>& m_warnings;
    /// Set where steps are joined by their shapes.
    std::array<std::optional<StepAxes>, 2> m_stepAxes;
};

} // namespace ts
