#pragma once

#include "core/compare/Comparison.h"
#include "core/tokens/TokenTexts.h"

namespace ts {

/// The tokens that each step of a run was given, from its `input_ids`, and which axes of a tensor they run along.
class Tokens {
public:
    Tokens() = default;
    /// Takes the ids of the first dump that has any. `texts` may be null. What cannot be read leaves tokens unnamed.
    Tokens(const std::vector<DumpPtr>& dumps, std::shared_ptr<const TokenTexts> texts, const Control& control);

    /// Whether the ids say that tokens run along this axis of a row's tensors.
    bool runAlong(const PairRow& row, const Shape& shape, int axis) const;
    /// The first such axis; or without ids, the last but one of a tensor that has a batch axis too.
    std::optional<int> axisOf(const PairRow& row, const Shape& shape) const;
    /// "12 ·ice" for each index of that axis, in the sequence that `at` lies in. It is empty if they do not run along
    /// it, or if `at` is negative on the batch's axis.
    std::vector<std::string> labelsAlong(const PairRow& row, const Shape& shape, int axis, const Coordinate& at) const;

    /// The label of the token that ends one of so many sequences, or none. A generation has logits for that token only.
    std::vector<std::string> lastLabelOf(const PairRow& row, Index sequences, Index sequence) const;

    /// Its text with the spaces made visible, or else "#" and its id.
    std::string textOf(Index id) const;
    /// The same for one of `count` logits. A classifier has far fewer than there are tokens, and gets no texts.
    std::string choiceText(Index id, Index count) const;

private:
    struct Ids {
        Index sequences = 1;
        Index length = 0;
        std::vector<Index> ids;
    };

    const Ids* idsOf(const PairRow& row) const;

    std::map<std::optional<Index>, Ids> m_steps;
    std::shared_ptr<const TokenTexts> m_texts;
};

} // namespace ts
