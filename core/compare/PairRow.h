#pragma once

#include "core/base/Error.h"
#include "core/compare/Rule.h"

namespace ts {

/// In the order of the status column, worst first.
enum class Status { Error, Failed, ShapeMismatch, OnlyBaseline, OnlyTarget, NotComputed, Pending, Passed };

enum class Reason { NonFinite, Unequal, Rule, Threshold, Tolerance };

std::string_view keyOf(Status status);
std::string_view keyOf(Reason reason);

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

    bool diverges() const { return status == Status::Failed || status == Status::ShapeMismatch; }
    bool countsAsFailed() const { return diverges() || status == Status::Error; }
    bool isUnmatched() const { return status == Status::OnlyBaseline || status == Status::OnlyTarget; }
    /// Both sides are there, and their shapes are equal but for dimensions of size 1.
    bool isComparable() const;
    /// "transposed", "reshaped" or nothing, for a shape mismatch.
    std::optional<std::string_view> shapeRelation() const;
    /// The name, with the step and rank if it has them.
    std::string label() const;
    /// For people: why it failed or was not measured. Empty if it passed.
    std::string explanation() const;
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
};

/// Sets the status and reasons of a row that has metrics.
void judge(PairRow& row, const Criteria& criteria);

} // namespace ts
