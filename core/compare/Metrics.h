#pragma once

#include "core/compute/Backend.h"
#include "core/diagnosis/Exclusions.h"
#include "core/tokens/Logits.h"

namespace ts {

/// The figures of the positions where both sides are finite; d is |target - baseline|.
struct Differences {
    static constexpr std::array percents{1, 5, 50, 95, 99};

    double relDiff = 0;
    Wide maxAbs = 0;
    double meanAbs = 0;
    double rmse = 0;
    Coordinate maxCoordinate;
    Wide baselineAtMax = 0;
    Wide targetAtMax = 0;
    std::array<double, percents.size()> percentiles{};
    double cosine = 1;
    double sqnrDb = 0;
    std::optional<std::uint64_t> maxUlp;
};

/// Each figure is described by its row in MetricRows.cpp.
struct Metrics {
    /// Both sides are integers or bool, and must be equal.
    bool exact = false;
    Index baselineNan = 0;
    Index baselineInf = 0;
    Index targetNan = 0;
    Index targetInf = 0;
    Index nonFiniteEqual = 0;
    Index nonFiniteMismatch = 0;
    std::vector<Coordinate> nonFiniteCoordinates;
    /// What is left out: the positions that are masked on both sides, those masked on one, and those of padded tokens.
    Index masked = 0;
    Index maskMismatch = 0;
    Index padded = 0;
    /// Of the padded ones, those with a NaN or an infinity on one side only.
    Index paddedNonFinite = 0;
    Index compared = 0;
    Index mismatched = 0;
    std::optional<DType> ulpType;
    /// Nothing if no position is finite on both sides.
    std::optional<Differences> finite;
    /// rel_diff of each token, if it was asked for; nothing for a token with no finite position.
    std::optional<std::vector<std::optional<double>>> perToken;
    /// The positions whose error is beyond their dtypes' rounding limit (see DiffSettings), if they were counted.
    std::optional<Index> suspects;
    /// They are not saved.
    Exclusions exclusions;
    /// The largest magnitude of the compared positions, over their RMS.
    double crest = 0;
    /// Of both sides' compared positions.
    double rms = 0;
    /// Values at or below this were left out as masks.
    double maskBelow = noMasks;
    /// Row-major; 0 if there is no mismatch.
    Index firstMaskMismatch = 0;
    /// The keys of the metrics that a stored result lacks, because it is older than they are.
    std::vector<std::string_view> absent;
    std::optional<LogitFigures> logits;

    /// Whether they are logits whose error is nearly all a constant at each position, which changes no distribution.
    bool isShifted() const {
        return logits && logits->tokens > 0 && finite && 16 * logits->centredRelDiff < finite->relDiff;
    }
    /// rel_diff, but for such a shift; 0 if there is none to measure.
    double judgedRelDiff() const {
        return !finite ? 0 : logits && isShifted() ? logits->centredRelDiff : finite->relDiff;
    }
};

struct MeasureOptions {
    /// Each defaults to the larger of the two dtypes' values in torch.testing.assert_close.
    std::optional<double> rtol;
    std::optional<double> atol;
    bool perToken = false;
    /// Mask values count as any others.
    bool keepsMasks = true;
    /// By default the last but one.
    std::optional<std::size_t> tokenAxis;

    bool operator==(const MeasureOptions&) const = default;
};

/// One pass over two tensors of equal count. Coordinates refer to the target's shape. The `known` gaps are left out.
Metrics measurePair(const Tensor& baseline, const Tensor& target, const MeasureOptions& options, const Backend& backend,
                    const Control& control = {}, const Omission& known = {});

} // namespace ts
