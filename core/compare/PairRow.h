#pragma once

#include "core/align/Ranks.h"
#include "core/base/Error.h"
#include "core/compare/Rule.h"
#include "core/diagnosis/Hint.h"
#include "core/pairing/Match.h"

namespace ts {

/// In the order of the status column, worst first.
enum class Status { Error, Failed, ShapeMismatch, OnlyBaseline, OnlyTarget, NotComputed, Pending, Passed };

enum class Reason { Replica, NonFinite, Mask, Unequal, Rule, Threshold, Tolerance, Flip, OfCause };

/// Why a row has its error, worst first.
enum class Cause { Introduced, Inherited, Accumulated, Layout, Quantisation, Rounding, None };
enum class Side { Baseline, Target };

std::string_view keyOf(Status status);
std::string_view keyOf(Reason reason);
std::string_view keyOf(Cause cause);
std::string_view keyOf(Side side);

/// How a row's tensors were put together. The arrays are by Side.
struct Alignment {
    struct SideReplica : Replica {
        Side side;
        /// Without dims, ranks that differ may be shards, so nothing can be said.
        bool hasDims;
    };

    /// Before the axes were matched.
    std::array<Shape, 2> shapes;
    /// The dumps' own tensors.
    std::array<std::vector<const Tensor*>, 2> parts;
    std::optional<std::size_t> tokenAxis;
    std::vector<SideReplica> replicas;
    /// The tokens have been picked from their batches.
    bool hasNoPadding = false;
};

struct ReplicaMismatch {
    Side side;
    Index rank;
    /// Nothing if the shapes differ.
    std::optional<double> maxAbsDiff;
};

struct PairRow {
    /// The baseline's own name, or else the target's.
    std::string name;
    std::optional<std::string> targetName;
    /// The target's step, or else the baseline's.
    std::optional<Index> step;
    /// Set where an entry is compared rank by rank.
    std::optional<Index> rank;
    /// Any lazy tensors. Null for a side that is absent or damaged.
    TensorPtr baseline;
    TensorPtr target;

    Status status = Status::Pending;
    std::vector<Reason> reasons;
    std::shared_ptr<const Metrics> metrics;
    /// Why the status is Error.
    std::shared_ptr<const Problem> problem;
    /// Null if each side is one of its dump's tensors, as it is.
    std::shared_ptr<const Alignment> alignment;
    std::vector<ReplicaMismatch> replicaMismatches;

    std::vector<Hint> hints;
    std::optional<Cause> cause;
    /// The error() that rounding reaches in a deep model. Until the row is examined, it is what the arithmetic of its
    /// run explains whatever the dtypes.
    double roundingLimit = 0;
    /// It takes that limit's place where more is known: of a weight, or of a row whose error arose in one module.
    std::optional<double> ownLimit;
    bool isErrorItsOwn = false;
    /// The largest error of the earlier rows.
    double errorBefore = 0;
    /// The limit() with which its hints were sought.
    std::optional<double> examinedAt;
    /// Of a gradient: its size over that of the terms that it sums, if they cancel; and whether ReLU gates flipped.
    double dilution = 1;
    bool hasFlippedGates = false;
    /// The baseline is the output of a softmax, such as attention's weights.
    bool holdsProbabilities = false;

    /// The same pair with a sound run in the target's place. A saved result keeps only its error.
    std::shared_ptr<const PairRow> knownGood;
    std::optional<double> knownGoodError;
    /// The error() that is like that run's.
    double excusedError = 0;

    /// The gaps of padding and of masked arrays, and the name of the tensor that the padding comes from.
    Omission known;
    std::string paddingName;

    /// Nothing without a partner.
    std::optional<PairedBy> pairedBy;
    /// A saved result keeps only the words, which also tell of the tokens that were picked.
    View view;
    std::string viewText;
    /// An earlier row has the same baseline, which is fused or tied.
    bool isRepeat = false;
    /// Of the whole baseline, where the row may hold only a part.
    std::optional<Index> baselineElements;
    bool isLogits = false;

    /// The relative RMS error; 0 if there is none to measure.
    double error() const { return metrics ? std::sqrt(2 * metrics->judgedRelDiff()) : 0; }
    /// Null unless it holds logits and is measured.
    const LogitFigures* logits() const { return metrics && metrics->logits ? &*metrics->logits : nullptr; }
    /// error(), but without the huge values that hide it, if it has that hint, and with its dilution.
    double diagnosedError() const;
    /// The largest error that is no fault by itself.
    double limit() const { return std::max(ownLimit.value_or(roundingLimit), excusedError); }
    /// Its tensors, with 0 at every position that its figures leave out.
    std::pair<TensorPtr, TensorPtr> keptValues() const;
    /// It is named as the capture script names a gradient, or a module's first or keyword argument.
    bool isGradient() const;
    bool isInput() const;
    /// A side holds codes and scales, and the other is not of integers.
    bool isQuantised() const {
        return metrics && !metrics->exact && (baseline->isQuantised() || target->isQuantised());
    }
    bool isFaulty() const { return cause == Cause::Introduced || cause == Cause::Inherited; }
    /// All that its figures leave out.
    Omission omission() const { return {metrics ? metrics->maskBelow : noMasks, known.gaps, known.gapLength}; }
    bool isOfComplexValues() const {
        return baseline && target && (isComplex(baseline->type()) || isComplex(target->type()));
    }
    const TensorPtr& tensorOf(Side side) const { return side == Side::Baseline ? baseline : target; }
    /// As it was before the axes were matched.
    std::optional<Shape> shapeOf(Side side) const;
    /// Whether a dump's tensor is that side or a part of it.
    bool holds(const Tensor* tensor, Side side) const;
    /// For errors: "tensor 'q', step 2".
    std::string place() const;
    /// Makes it an Error.
    void fail(Problem trouble);

    bool diverges() const { return status == Status::Failed || status == Status::ShapeMismatch; }
    bool countsAsFailed() const { return diverges() || status == Status::Error; }
    bool isUnmatched() const { return status == Status::OnlyBaseline || status == Status::OnlyTarget; }
    /// Both sides are there, and their shapes are equal but for dimensions of size 1.
    bool isComparable() const;
    /// "transposed", "reshaped" or nothing, for a shape mismatch.
    std::optional<std::string_view> shapeRelation() const;
    /// The name, with the step and rank if it has them, and its partner if it is a repeat.
    std::string label() const;
    /// For people: why it failed or was not measured. Empty if it passed on some values.
    std::string explanation() const;
    /// "132 masked and 64 padded values left out"; empty if there are none.
    std::string leftOutText() const;
    /// Why a pair that is measured has no value to compare.
    std::string vacuity() const;
};

/// When a measured pair passes.
struct Criteria {
    static constexpr double defaultThreshold = 1e-3;

    /// The largest rel_diff that passes; nothing turns that test off.
    std::optional<double> threshold = defaultThreshold;
    /// Any element beyond rtol and atol fails the pair.
    bool everyElementClose = false;
    /// The first that matches a name replaces the two above.
    std::vector<Rule> rules;
    /// A row fails if its cause is a fault. Until it has a cause, the default threshold stands in.
    bool isByCause = false;

    std::string_view judgeKey() const { return isByCause ? "cause" : "threshold"; }
};

/// Sets the status and reasons of a row that has metrics.
void judge(PairRow& row, const Criteria& criteria);

} // namespace ts
