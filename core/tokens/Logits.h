#pragma once

#include "core/base/Control.h"
#include "core/compute/Omission.h"

namespace ts {

/// Whether a name's last part is `logits`, `lm_head` or `result_output`.
bool namesLogits(std::string_view name);

/// A position at which the two sides choose different tokens.
struct Flip {
    /// Over the shape less its last axis.
    Coordinate at;
    /// The baseline's, then the target's.
    std::array<Index, 2> tokens{};
    /// The baseline's logit of the first, less that of the second.
    double margin = 0;
    /// Of the tokens, where they are known.
    std::array<std::optional<std::string>, 2> texts;

    std::string tokenText(std::size_t side) const;
    /// `" the" (262) in the baseline and " a" (257) in the target`.
    std::string choicesText() const;
};

/// How two tensors of logits agree as distributions over their last axis.
struct LogitFigures {
    /// The positions that are not padding. Without any, the other figures mean nothing.
    Index tokens = 0;
    double top1Agreement = 0;
    double top5Overlap = 0;
    /// NaN if a position has no distribution on one side.
    double klMean = 0;
    double klMax = 0;
    Coordinate klMaxAt;
    std::optional<Flip> firstMismatch;
    /// The flip whose margin is furthest above what the noise of the logits explains, if any is.
    std::optional<Flip> clearFlip;
    /// rel_diff, with each position's mean taken out of both sides.
    double centredRelDiff = 0;

    /// One line. The step is that of the first mismatch.
    std::string text(std::optional<Index> step = {}) const;
};

/// One pass, in pieces whose size does not depend on the vocabulary's. Coordinates refer to the target's shape.
LogitFigures measureLogits(const Tensor& baseline, const Tensor& target, const Omission& omission,
                           const Control& control);

/// What each side would choose at one position.
struct Choices {
    struct Token {
        Index id = 0;
        double probability = 0;
    };

    /// Row-major, over the shape less its last axis.
    Index position = 0;
    /// The baseline's five likeliest, and the target's. A side that has no distribution has none.
    std::array<std::vector<Token>, 2> likeliest;
    /// NaN unless both have one.
    double kl = 0;

    bool isFlip() const {
        return likeliest[0].empty() != likeliest[1].empty() ||
               (!likeliest[0].empty() && likeliest[0][0].id != likeliest[1][0].id);
    }
};

/// Of each position that is not padding.
std::vector<Choices> choicesOf(const Tensor& baseline, const Tensor& target, const Omission& omission,
                               const Control& control);

/// Whether the noise of one position's logits explains that each side took its own token. Sets the margin.
bool isNearTie(const Tensor& baseline, const Tensor& target, std::array<Index, 2> positions, Flip& choice);

} // namespace ts
