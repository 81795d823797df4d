#pragma once

#include "core/tensor/Tensor.h"

#include <array>

namespace ts {

/// How the sequences of one forward pass lie in its tensors.
struct Batch {
    struct Sequence {
        std::vector<Index> ids;
        /// Row-major, in the shape of the ids.
        std::vector<Index> places;
    };

    /// What says so in a dump. Only the ids are needed.
    struct Marks {
        TensorPtr ids;
        TensorPtr mask;
        /// They start again in each packed sequence.
        TensorPtr positions;
        /// cu_seqlens.
        TensorPtr ends;
    };

    /// Nothing unless the ids are integers in one or two dimensions. Throws an Error if they cannot be read.
    static std::optional<Batch> read(const Marks& marks);

    /// Whether this pass gives each sequence of an earlier one a token more, alone or after all of its old ones.
    bool continues(const Batch& earlier) const;
    /// For a pass that is given only the new tokens: makes each a sequence of its own.
    void splitInto(std::size_t count);
    /// Leaves each sequence its newest token.
    void keepLastTokens();
    /// Adds the tokens of a pass that continues this one, as their tensors are joined.
    void append(const Batch& later);
    Index tokenCount() const;

    Shape shape;
    std::vector<Index> ids;
    std::vector<Sequence> sequences;
};

/// The tokens that two batches both have, in the baseline's order. The arrays are the baseline's and the target's.
class SharedTokens {
public:
    using SequencePair = std::array<std::size_t, 2>;

    /// Sequences pair if their ids are equal, and then if one is the start of the other.
    static std::vector<SequencePair> match(const Batch& baseline, const Batch& target);

    SharedTokens(const Batch& baseline, const Batch& target, const std::vector<SequencePair>& pairs);

    /// Whether each token has the same row and column on both sides.
    bool areInPlace() const { return m_areInPlace; }
    Index count() const { return std::ssize(m_sides[0].tokens); }
    /// "19 tokens of 3 sequences, matched by their ids".
    std::string text() const;

    /// Those tokens of a tensor, as [tokens, …]; null if its leading axes are not the batch's.
    TensorPtr tokensOf(const TensorPtr& tensor, std::size_t side) const;
    /// The same for a tensor with one item for each sequence, such as the last logits, of those that are equal.
    TensorPtr sequencesOf(const TensorPtr& tensor, std::size_t side) const;
    /// The same for logits, of which either side may be [rows, only the last few tokens, words]. Both are null if
    /// neither is, or if they have no token in common.
    std::array<TensorPtr, 2> lastTokensOf(const std::array<TensorPtr, 2>& logits) const;
    /// Whether an axis of a shape is as long as a row of the batch.
    bool spansTokens(const Shape& shape, std::size_t side) const;
    /// The baseline's tokens, paired or not.
    Index baselineTokens() const { return m_baselineTokens; }

private:
    struct Selection {
        Shape shape;
        Index sequenceCount = 0;
        std::vector<Index> tokens;
        std::vector<Index> sequences;
    };

    std::array<Selection, 2> m_sides;
    Index m_pairs;
    Index m_baselineTokens;
    bool m_areInPlace = true;
};

} // namespace ts
