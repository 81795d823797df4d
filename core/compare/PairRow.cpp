#include "core/compare/PairRow.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts {
namespace {

std::string nonFiniteText(const Metrics& metrics) {
    const auto side = [](Index nan, Index inf, const char* name) {
        std::vector<std::string> parts;
        if (nan > 0)
            parts.push_back(grouped(nan) + " NaN");
        if (inf > 0)
            parts.push_back(grouped(inf) + " Inf");
        return join(parts, " and ") + " in the " + name;
    };
    if (metrics.baselineNan + metrics.baselineInf == 0)
        return side(metrics.targetNan, metrics.targetInf, "target");
    if (metrics.targetNan + metrics.targetInf == 0)
        return side(metrics.baselineNan, metrics.baselineInf, "baseline");
    return "NaN or Inf differs at " + counted(metrics.nonFiniteMismatch, "position");
}

std::string reasonText(Reason reason, const PairRow& row) {
    const Metrics& metrics = *row.metrics;
    switch (reason) {
    case Reason::Replica:
        return "rank " + std::to_string(row.replicaMismatches.front().rank) + " of the " +
               std::string(keyOf(row.replicaMismatches.front().side)) + " differs from its replicas";
    case Reason::NonFinite: return nonFiniteText(metrics);
    case Reason::Mask: return counted(metrics.maskMismatch, "position") + " masked on one side only";
    case Reason::Unequal: return counted(metrics.mismatched, "unequal integer");
    case Reason::Rule: return "its rule is false";
    case Reason::Threshold: return "rel diff above the threshold";
    case Reason::Tolerance: return counted(metrics.mismatched, "element") + " beyond rtol and atol";
    case Reason::Flip: {
        const Flip flip = metrics.logits.value_or(LogitFigures()).clearFlip.value_or(Flip());
        return fmt::format("a clear choice flips at {}: {}, with a margin of {:.3g}", toText(flip.at),
                           flip.choicesText(), flip.margin);
    }
    case Reason::OfCause:
        return row.cause == Cause::Introduced ? "an error is introduced here" : "it inherits an earlier error";
    }
    return {};
}

} // namespace

std::string_view keyOf(Status status) {
    constexpr std::array keys{"error",       "failed",       "shape_mismatch", "only_baseline",
                              "only_target", "not_computed", "not_computed",   "passed"};
    return keys[static_cast<std::size_t>(status)];
}

std::string_view keyOf(Reason reason) {
    constexpr std::array keys{"replica",   "nonfinite", "mask", "unequal", "rule",
                              "threshold", "tolerance", "flip", "cause"};
    return keys[static_cast<std::size_t>(reason)];
}

std::string_view keyOf(Cause cause) {
    constexpr std::array keys{"introduced", "inherited", "accumulated", "layout", "quantisation", "rounding", "none"};
    return keys[static_cast<std::size_t>(cause)];
}

std::string_view keyOf(Side side) {
    return side == Side::Baseline ? "baseline" : "target";
}

std::optional<Shape> PairRow::shapeOf(Side side) const {
    if (alignment)
        return alignment->shapes[static_cast<std::size_t>(side)];
    return tensorOf(side) ? std::optional(tensorOf(side)->shape()) : std::nullopt;
}

bool PairRow::holds(const Tensor* tensor, Side side) const {
    return tensorOf(side).get() == tensor ||
           (alignment && std::ranges::count(alignment->parts[static_cast<std::size_t>(side)], tensor) > 0);
}

std::string PairRow::place() const {
    return "tensor '" + name + "'" + label().substr(name.size());
}

void PairRow::fail(Problem trouble) {
    problem = std::make_shared<Problem>(std::move(trouble));
    status = Status::Error;
    metrics.reset();
    reasons.clear();
    hints.clear();
}

bool PairRow::isComparable() const {
    return baseline && target &&
           (baseline->shape() == target->shape() || squeezed(baseline->shape()) == squeezed(target->shape()));
}

std::optional<std::string_view> PairRow::shapeRelation() const {
    if (status != Status::ShapeMismatch)
        return std::nullopt;
    if (const Shape own = squeezed(baseline->shape());
        own.size() == 2 && squeezed(target->shape()) == Shape{own[1], own[0]})
        return "transposed";
    return baseline->count() == target->count() ? std::optional<std::string_view>("reshaped") : std::nullopt;
}

std::string PairRow::label() const {
    return name + (isRepeat ? " as " + targetName.value_or("") : "") + (step ? ", step " + std::to_string(*step) : "") +
           (rank ? ", rank " + std::to_string(*rank) : "");
}

std::string PairRow::explanation() const {
    switch (status) {
    case Status::Error: return problem->text();
    case Status::OnlyBaseline: return "only in the baseline";
    case Status::OnlyTarget: return "only in the target";
    case Status::NotComputed: return "not computed";
    case Status::Passed:
        return metrics->isShifted()    ? "the logits are shifted by a constant at each position"
               : metrics->compared > 0 ? ""
                                       : "no value was compared, as " + vacuity();
    case Status::ShapeMismatch:
        return "shapes differ: " + toText(baseline->shape()) + " and " + toText(target->shape()) +
               (shapeRelation() ? ", perhaps " + std::string(*shapeRelation()) : "");
    default: break;
    }
    std::vector<std::string> parts(reasons.size());
    std::ranges::transform(reasons, parts.begin(), [this](Reason reason) { return reasonText(reason, *this); });
    return join(parts, "; ");
}

std::string PairRow::leftOutText() const {
    if (!metrics || metrics->masked + metrics->padded == 0)
        return {};
    std::vector<std::string> parts;
    if (metrics->masked > 0)
        parts.push_back(grouped(metrics->masked) + " masked");
    if (metrics->padded > 0)
        parts.push_back(grouped(metrics->padded) + " padded");
    return join(parts, " and ") + (metrics->masked + metrics->padded == 1 ? " value" : " values") + " left out";
}

std::string PairRow::vacuity() const {
    if (target->count() == 0)
        return "both sides are empty";
    if (metrics->nonFiniteEqual == 0)
        return "every position is masked or padded";
    return metrics->baselineInf == 0 ? "both sides are all NaN" : "both sides are all NaN or infinite";
}

double PairRow::diagnosedError() const {
    const auto hint = std::ranges::find(hints, HintKind::Swamped, &Hint::kind);
    return dilution * (hint == hints.end() ? error() : hint->number("error").value_or(error()));
}

std::pair<TensorPtr, TensorPtr> PairRow::keptValues() const {
    return {emptied(baseline, target, omission()), emptied(target, baseline, omission())};
}

bool PairRow::isInput() const {
    const std::string parts = "." + name.substr(0, name.rfind('#'));
    // A keyword follows as in "input.pixel_values", whereas a number counts a later argument.
    const std::size_t last = parts.rfind('.');
    const bool isKeyword = !isGradient() && parts.find_first_not_of("0123456789", last + 1) != std::string::npos;
    return parts.ends_with(".input") || (isKeyword && std::string_view(parts).substr(0, last).ends_with(".input"));
}

bool PairRow::isGradient() const {
    return std::string_view(name).substr(0, name.rfind('#')).ends_with(".grad");
}

void judge(PairRow& row, const Criteria& criteria) {
    const Metrics& metrics = *row.metrics;
    row.reasons.clear();
    const auto failIf = [&](bool fails, Reason reason) {
        if (fails)
            row.reasons.push_back(reason);
    };
    const auto rule = std::ranges::find_if(criteria.rules, [&](const Rule& each) { return each.appliesTo(row.name); });
    failIf(!row.replicaMismatches.empty(), Reason::Replica);
    failIf(metrics.nonFiniteMismatch > 0, Reason::NonFinite);
    failIf(metrics.maskMismatch > 0, Reason::Mask);
    if (metrics.exact) {
        failIf(metrics.mismatched > 0, Reason::Unequal);
    } else if (rule != criteria.rules.end()) {
        failIf(metrics.finite && !rule->holdsFor(*metrics.finite), Reason::Rule);
    } else {
        const std::optional<double> threshold =
            criteria.isByCause && !row.cause && !criteria.threshold ? Criteria::defaultThreshold : criteria.threshold;
        failIf(threshold && metrics.judgedRelDiff() > *threshold, Reason::Threshold);
        failIf(criteria.everyElementClose && metrics.mismatched > 0, Reason::Tolerance);
        failIf(row.logits() && row.logits()->clearFlip, Reason::Flip);
    }
    failIf(criteria.isByCause && row.isFaulty(), Reason::OfCause);
    row.status = row.reasons.empty() ? Status::Passed : Status::Failed;
}

} // namespace ts
