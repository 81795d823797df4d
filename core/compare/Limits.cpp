#include "core/compare/Limits.h"

#include "core/diagnosis/Detectors.h"
#include "core/diagnosis/RoundingLimit.h"
#include "core/diagnosis/Scheme.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace ts {
namespace {

/// Two sound runs of one precision differ in the order and number of their roundings. Five or six times as many give
/// √5.8 times the error.
constexpr double likeKnownGood = 2.4;

/// The errors of weights in codes of 8 bits and of 4.
constexpr double ofEightBits = 0x1p-9;
constexpr double ofFourBits = 0.25;

/// The unit roundoff u, of which one rounding costs 0.42 in the RMS. f32 gets 16 times its own, as it is also the type
/// in which long sums are taken.
double unitOf(const PairRow& row) {
    return std::min(row.roundingLimit, bfloatLimit) / 16;
}

/// What rounding costs in the one module that gives this row.
double ownNoiseOf(const PairRow& row) {
    const double unit = unitOf(row);
    if (row.knownGoodError) // at the least, two roundings: the sum's and the bias's
        return std::max(*row.knownGoodError, 0.6 * unit);
    // With nothing to go by, the worst that modules are known to reach: attention on long inputs, and its gradients.
    return (row.roundingLimit < halfLimit || row.isGradient() ? 16 : 4) * unit / likeKnownGood;
}

/// Twice its scheme's error leaves room for GPTQ, which gives up accuracy in the weights for that of their products,
/// and for scales that are powers of two. Unrelated values differ by √2.
double limitOfWeight(const PairRow& row, const Control& control) {
    const auto limitBy = [&](auto errorOf) {
        double error = 0x1p-9; // scales and sources are rounded to bf16 too
        for (const Side side : {Side::Baseline, Side::Target})
            if (const Tensor& own = *row.tensorOf(side); own.isQuantised())
                error = std::hypot(
                    error, errorOf(Scheme(own.dtypeName()), side == Side::Target ? *row.baseline : *row.target));
        return std::min(2 * error, 1.0);
    };
    const double least = limitBy([](const Scheme& scheme, const Tensor&) { return scheme.leastError(); });
    if (row.error() <= least)
        return least;
    return limitBy([&](const Scheme& scheme, const Tensor& values) {
        return scheme.errorOn(values, !row.view.isTransposed && row.view.order.empty() && !row.view.isReshaped,
                              control);
    });
}

/// Its first line tells, and is read only if the values at the largest difference allow it.
bool holdsProbabilities(const PairRow& row) {
    const Differences& differences = *row.metrics->finite;
    const Shape& shape = row.target->shape();
    if (shape.empty() || shape.back() < 2 || shape.back() > 1 << 17 || row.error() < halfLimit / 4 ||
        std::min(differences.baselineAtMax, differences.targetAtMax) < 0 || differences.baselineAtMax > 1)
        return false;
    const std::vector<Wide> line = row.baseline->valuesIn(0, shape.back());
    return std::ranges::min(line) >= 0 && std::abs(std::accumulate(line.begin(), line.end(), Wide{0}) - 1) < 0x1p-7;
}

/// Codes of 8 to 3 bits cost 0.3 to 25%, and spread it over all values: the median error is 0.87 of the RMS in one
/// block, and less where the blocks' scales differ. A fault at a border or in some tokens leaves the median at 0.
bool hasNoiseOfCodes(const PairRow& row, double least) {
    return row.error() > least && row.error() < ofFourBits && row.hints.empty() && !row.isInput() &&
           row.metrics->finite->percentiles[2] > row.metrics->finite->rmse / 3;
}

/// Each later weight adds as much again, where a single fault would only be handed on.
bool hasGrownFrom(const PairRow& first, const PairRow& later) {
    return later.error() > 1.5 * first.error();
}

} // namespace

void setRunLimits(std::vector<PairRow>& rows, RunKind kind, bool roundsToHalf) {
    double limit = roundsToHalf ? halfLimit : 0;
    // Under autocast, f32 tensors carry the error of narrower ones. These kinds do not show which came before which.
    for (const auto& [type, own] : {std::pair(DType::F16, halfLimit), {DType::BF16, bfloatLimit}}) {
        const auto isOfType = [type](const PairRow& row) {
            return row.isComparable() && (row.target->type() == type || row.baseline->type() == type);
        };
        if ((kind == RunKind::Replay || kind == RunKind::Layers) &&
            8 * std::ranges::count_if(rows, isOfType) > std::ranges::count_if(rows, &PairRow::isComparable))
            limit = own;
    }
    for (PairRow& row : rows)
        row.roundingLimit = limit;
}

void setOwnLimits(PairRow& row, RunKind kind, const Control& control) {
    const double ofRun = std::exchange(row.roundingLimit, 0);
    if (row.error() == 0)
        return;
    const auto [baseline, target] = row.keptValues();
    row.roundingLimit = std::max(row.metrics->exact ? 0 : ofRun, roundingLimitOf(*baseline, *target, control));
    row.holdsProbabilities = isChain(kind) && !row.metrics->exact && holdsProbabilities(row);
    const bool isNarrowFloat = row.roundingLimit == halfLimit || row.roundingLimit == bfloatLimit;
    if (row.isQuantised()) {
        row.ownLimit = limitOfWeight(row, control);
    } else if (kind == RunKind::Checkpoint && isNarrowFloat) {
        row.ownLimit = 2 * unitOf(row); // a weight is rounded once, or once on each side, by at most u
    } else if (kind == RunKind::Replay && row.roundingLimit <= bfloatLimit) {
        row.ownLimit = likeKnownGood * ownNoiseOf(row);
        row.isErrorItsOwn = true;
    }
    if (kind != RunKind::Replay && row.knownGoodError)
        row.excusedError = std::min(likeKnownGood * *row.knownGoodError, *row.knownGoodError + 0.5);
}

double limitPassedOn(const PairRow& row) {
    // Values that were exact in the narrow type to begin with, as an embedding's are, show no rounding to it.
    const bool showsRounding = row.error() >= unitOf(row) / 16 && row.error() <= row.roundingLimit;
    return showsRounding ? std::min(row.roundingLimit, bfloatLimit) : 0;
}

double limitOfQuantisedRun(const std::vector<PairRow>& rows, std::span<const std::size_t> floats) {
    constexpr std::size_t firstProducts = 5;
    if (floats.size() < 4)
        return 0;
    const PairRow& first = rows[floats.front()];
    // An f32 baseline may hold the bf16 values of a stored embedding. A target that does not has not been rounded to
    // them, and more than one rounding, u, sets it apart.
    const auto onlyBaselineLooksNarrow = [&] {
        return roundingLimitOf(*first.baseline) < halfLimit &&
               roundingLimitOf(*first.target, *first.target, {}) < halfLimit;
    };
    const double least = first.roundingLimit < bfloatLimit ? ofEightBits
                         : onlyBaselineLooksNarrow()       ? unitOf(first)
                                                           : first.roundingLimit;
    const auto hasGrown = [&](std::size_t row) { return hasGrownFrom(first, rows[row]); };
    if (!hasNoiseOfCodes(first, least) || std::ranges::none_of(floats, hasGrown))
        return 0;
    // An embedding often keeps more bits than the layers. Then q, k and v all jump, where a fault would lift one.
    std::set<double, std::greater<>> errors;
    for (auto row = floats.begin(); row != floats.end() && errors.size() < firstProducts; ++row)
        errors.insert(rows[*row].error());
    const double ofLayers = *std::next(errors.begin());
    return std::min(std::max(8 * first.error(), ofLayers > 3 * first.error() ? ofFourBits : 0), 0.5);
}

bool mayStartQuantisedLayers(const std::vector<PairRow>& rows, std::size_t origin) {
    const PairRow& first = rows[origin];
    if (!hasNoiseOfCodes(first, ofEightBits) || first.metrics->exact || first.isGradient())
        return false;
    // All layers are quantised alike, so a module that was sound in an earlier layer has a fault.
    const auto isAlike = [kind = withoutDigits(first.name)](const PairRow& row) {
        return row.metrics && withoutDigits(row.name) == kind;
    };
    const auto hasGrown = [&](const PairRow& row) {
        return row.name != first.name && isAlike(row) && hasGrownFrom(first, row);
    };
    return std::ranges::none_of(std::span(rows).first(origin), isAlike) && std::ranges::any_of(rows, hasGrown);
}

void EarlierErrors::add(double error) {
    m_largest = std::max(m_largest, error);
    if (std::ranges::count(m_latest, error) == 0) // one module's output is recorded again as the next one's input
        m_latest[m_count++ % m_latest.size()] = error;
}

bool EarlierErrors::isJump(double error) const {
    // A module magnifies its input's error by its condition number, which is seldom above 3 in a trained model.
    return error > 3 * m_largest || isSteepJump(error);
}

bool EarlierErrors::isSteepJump(double error) const {
    // The largest may lie far back, in an encoder or a sensitive layer, and reach this row only weakened.
    return error > 2 * m_largest && error > 4 * std::ranges::max(m_latest);
}

void tightenAtJump(PairRow& row, const EarlierErrors& earlier) {
    if (row.ownLimit || row.roundingLimit > bfloatLimit || row.isGradient() || !earlier.isSteepJump(row.error()))
        return;
    // What a whole model returns starts with its last tensor, whose error is that of all the modules.
    if (earlier.largest() == 0 && (row.isLogits || row.name.ends_with("last_hidden_state")))
        return;
    // A norm of values that share a large mean magnifies their rounding, five times and to 8 u in trained models.
    row.ownLimit = 10 * unitOf(row);
    row.isErrorItsOwn = true;
}

std::optional<Hint> leanHintFor(const PairRow& row, const Control& control) {
    // Without replay, the inputs' error may lean too, so the limits are those of the noisiest module.
    const double noise = row.limit() / likeKnownGood;
    const double meanLimit = noise / 3;
    // Some sound kernels round a norm's mean and variance, which only a run of the same code can rule out.
    const double rowLimit = row.knownGoodError ? noise / 2 : noise;
    // A lean is a part of the error, and among larger errors it would say nothing of their kind.
    if (!row.isErrorItsOwn || row.isGradient() || row.isOfComplexValues() || row.error() < meanLimit ||
        row.error() > bfloatLimit)
        return std::nullopt;
    // In f32, the absolute error of erf or tanh is large beside the tail of an activation.
    const double smallest = row.roundingLimit < halfLimit ? 0.25 : 0.001;
    const detect::Lean lean = detect::leanOf(evidenceOf(row, control), smallest);
    // Beside an error that is a fault already, a lean tells its kind only if it is a good part of it.
    const double least = row.error() > row.limit() ? row.error() / 4 : 0;
    const auto hintBeyond = [&](const detect::Lean& usual) {
        return detect::leaning(
            lean,
            std::max({least, meanLimit, likeKnownGood * std::max(std::abs(usual.positive), std::abs(usual.negative))}),
            std::max({least, rowLimit, likeKnownGood * usual.rows}));
    };
    const std::optional<Hint> hint = hintBeyond({});
    return hint && row.knownGood && row.knownGood->error() > 0
               ? hintBeyond(detect::leanOf(evidenceOf(*row.knownGood, control), smallest))
               : hint;
}

Evidence evidenceOf(const PairRow& row, const Control& control) {
    const Metrics& metrics = *row.metrics;
    const auto [baseline, target] = row.keptValues();
    return {baseline,
            target,
            {metrics.finite->rmse * metrics.finite->rmse * static_cast<double>(metrics.compared),
             flatIndexOf(metrics.finite->maxCoordinate, row.target->shape()),
             metrics.nonFiniteEqual + metrics.nonFiniteMismatch > 0, row.omission().isActive(), metrics.exclusions},
            control};
}

} // namespace ts
