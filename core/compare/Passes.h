#pragma once

#include "core/compare/PairingOptions.h"
#include "core/tokens/Logits.h"
#include "core/tokens/Sequences.h"

namespace ts {

/// Where two generations are first given different tokens.
struct Parting {
    enum class Kind { NearTie, Clear, Unknown };

    /// The target's.
    Index step = 0;
    Flip choice;
    /// Unknown without both sides' logits of the step before.
    Kind kind = Kind::Unknown;

    /// A sentence or two.
    std::string text() const;
};

std::string_view keyOf(Parting::Kind kind);

/// What the input_ids of two dumps say of their forward passes: which tokens to compare, and where to stop.
class Passes {
public:
    /// It reads the ids and masks, and at a parting one position's logits.
    Passes(const Dump& baseline, const Dump& target, const PairingOptions& options, std::vector<Problem>& warnings);

    const std::optional<Parting>& parting() const { return m_parting; }
    /// The first step of a side that is not to be compared.
    std::optional<Index> endOf(Side side) const;
    bool sharesTokens() const { return !m_byStep[0].empty(); }
    /// The step is nothing in a dump without steps, and where they are joined. Null if the tokens are in the same
    /// places.
    const SharedTokens* tokensAt(Side side, std::optional<Index> step) const;

    /// Whether a tensor of this name says how a batch is laid out, and so differs between two layouts.
    static bool describesBatch(std::string_view name);

private:
    struct Pass;
    static std::vector<Pass> passesOf(const Dump& dump, std::optional<Index> onlyStep, const PairingOptions& options);
    void follow(const std::vector<std::array<Pass*, 2>>& pairs, bool sharesTokens);
    void part(const std::array<Pass*, 2>& before, const std::array<Pass*, 2>& now, SharedTokens::SequencePair pair);
    void join(const std::vector<Pass>& baseline, const std::vector<Pass>& target);
    void warnOfLoneSequences(const Batch& baseline, const Batch& target, std::size_t pairs);

    Index m_stepDistance;
    std::vector<Problem>& m_warnings;
    std::optional<Parting> m_parting;
    std::array<std::map<std::optional<Index>, std::shared_ptr<const SharedTokens>>, 2> m_byStep;
    bool m_hasWarned = false;
};

} // namespace ts
