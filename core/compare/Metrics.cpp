#include "core/compare/Metrics.h"

#include "core/diagnosis/RoundingLimit.h"
#include "core/tensor/Views.h"

#include <algorithm>

namespace ts {
namespace {

struct Tolerance {
    double rtol = 0;
    double atol = 0;
};

Tolerance defaultTolerance(const Tensor& tensor) {
    if (tensor.isQuantised())
        return {};
    switch (tensor.type()) {
    case DType::F64: return {1e-7, 1e-7};
    case DType::F32: return {1.3e-6, 1e-5};
    case DType::F16: return {1e-3, 1e-5};
    case DType::BF16: return {1.6e-2, 1e-5};
    default: return {};
    }
}

std::optional<DType> ulpTypeOf(const Tensor& baseline, const Tensor& target) {
    std::optional<DType> narrowest;
    for (const Tensor* side : {&baseline, &target}) {
        if (isInteger(side->type()))
            continue;
        if (side->isQuantised() || !infoOf(side->type()).format)
            return std::nullopt;
        narrowest = std::max(narrowest.value_or(DType::F64), side->type());
    }
    return narrowest;
}

double relDiffOf(Wide differenceSquares, Wide valueSquares) {
    return differenceSquares == 0 ? 0 : std::min(static_cast<double>(differenceSquares / valueSquares), 2.0);
}

double cosineOf(const DiffSums& sums) {
    if (sums.sumDD == 0 || sums.sumXX == 0 || sums.sumYY == 0)
        return sums.sumDD == 0 ? 1 : 0;
    const Wide normX = std::sqrt(sums.sumXX);
    const Wide normY = std::sqrt(sums.sumYY);
    // Near 1 the rounding of the sums would swamp 1 - cosine; the sum of d² holds it without cancelling.
    const Wide cosine =
        sums.sumDD < sums.sumXX / 100
            ? 1 - std::max<Wide>(sums.sumDD - (normX - normY) * (normX - normY), 0) / (2 * normX * normY)
            : sums.sumXY / (normX * normY);
    return std::clamp(static_cast<double>(cosine), -1.0, 1.0);
}

Differences differencesOf(const DiffSums& sums, const Shape& shape, bool hasUlps) {
    Differences result{
        .relDiff = relDiffOf(sums.sumDD, sums.sumXX + sums.sumYY),
        .maxAbs = sums.maxD,
        .meanAbs = static_cast<double>(sums.sumD / sums.compared),
        .rmse = static_cast<double>(std::sqrt(sums.sumDD / sums.compared)),
        .maxCoordinate = coordinateOf(sums.maxPosition, shape),
        .baselineAtMax = sums.xAtMax,
        .targetAtMax = sums.yAtMax,
        .cosine = cosineOf(sums),
        .sqnrDb = sums.sumDD == 0 ? infinity : static_cast<double>(10 * std::log10(sums.sumXX / sums.sumDD)),
        .maxUlp = hasUlps ? std::optional(sums.maxUlp) : std::nullopt,
    };
    std::ranges::copy(sums.histogram.percentiles(Differences::percents), result.percentiles.begin());
    return result;
}

} // namespace

Metrics measurePair(const Tensor& baseline, const Tensor& target, const MeasureOptions& options, const Backend& backend,
                    const Control& control) {
    const Shape& shape = target.shape();
    const bool exact = isInteger(baseline.type()) && isInteger(target.type());
    const std::optional<DType> ulpType = ulpTypeOf(baseline, target);
    const bool hasTokens = options.perToken && (options.tokenAxis || shape.size() >= 2);
    const Shape aroundTokens = hasTokens ? foldedAround(shape, options.tokenAxis.value_or(shape.size() - 2)) : Shape(3);
    DiffSettings settings{.ulpFormat = ulpType ? infoOf(*ulpType).format : std::nullopt,
                          .tokenCount = aroundTokens[1],
                          .tokenLength = aroundTokens[2],
                          .rowLength =
                              shape.empty() || shape.back() < 8 ? 0 : shape.back(), // shorter ones would slow the pass
                          .suspectLimit = std::max(roundingLimitOf(baseline), roundingLimitOf(target))};
    if (!exact) {
        settings.rtol = options.rtol.value_or(std::max(defaultTolerance(baseline).rtol, defaultTolerance(target).rtol));
        settings.atol = options.atol.value_or(std::max(defaultTolerance(baseline).atol, defaultTolerance(target).atol));
    }
    const DiffSums sums = backend.diff(baseline, target, settings, control);

    Metrics metrics{.exact = exact,
                    .baselineNan = sums.baselineNan,
                    .baselineInf = sums.baselineInf,
                    .targetNan = sums.targetNan,
                    .targetInf = sums.targetInf,
                    .nonFiniteEqual = sums.nonFiniteEqual,
                    .nonFiniteMismatch = sums.nonFiniteMismatch,
                    .compared = sums.compared,
                    .mismatched = sums.beyondTolerance + sums.nonFiniteMismatch,
                    .ulpType = ulpType,
                    .suspects = sums.suspects};
    for (const Index position : sums.firstNonFiniteMismatches)
        metrics.nonFiniteCoordinates.push_back(coordinateOf(position, shape));
    if (sums.compared > 0)
        metrics.finite = differencesOf(sums, shape, ulpType.has_value());
    if (hasTokens) {
        auto& tokens = metrics.perToken.emplace(sums.tokens.size());
        for (std::size_t i = 0; i < tokens.size(); ++i)
            if (sums.tokens[i].compared > 0)
                tokens[i] = relDiffOf(sums.tokens[i].differenceSquares, sums.tokens[i].valueSquares);
    }
    return metrics;
}

} // namespace ts
