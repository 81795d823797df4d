#include "core/compare/Metrics.h"

#include "core/compare/Masks.h"
#include "core/compare/MetricRows.h"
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
    case DType::C128:
    case DType::F64: return {1e-7, 1e-7};
    case DType::C64:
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

} // namespace

Metrics measurePair(const Tensor& baseline, const Tensor& target, const MeasureOptions& options, const Backend& backend,
                    const Control& control, const Omission& known) {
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
                          .suspectLimit = std::max(roundingLimitOf(baseline), roundingLimitOf(target)),
                          .omission = known};
    if (!exact) {
        settings.rtol = options.rtol.value_or(std::max(defaultTolerance(baseline).rtol, defaultTolerance(target).rtol));
        settings.atol = options.atol.value_or(std::max(defaultTolerance(baseline).atol, defaultTolerance(target).atol));
    }
    DiffSums sums = options.keepsMasks ? backend.diff(baseline, target, settings, control)
                                       : diffWithoutMasks(baseline, target, settings, backend, control);
    Index padded = 0;
    known.forEachRun(0, target.count(), [&](Gap gap, Index first, Index count) {
        if (gap == Gap::Padding)
            padded += count;
        else if (gap == Gap::InBoth)
            sums.masks.onBothSides += count;
        else if (gap != Gap::None)
            sums.masks.merge({.onOneSide = count, .firstOnOneSide = first});
    });

    const Wide squares = sums.sumXX + sums.sumYY;
    Metrics metrics{.exact = exact,
                    .suspects = sums.suspects,
                    .exclusions = exclusionsOf(sums, settings, baseline, target),
                    .crest =
                        squares > 0 ? static_cast<double>(sums.largest / std::sqrt(squares / 2 / sums.compared)) : 0,
                    .rms = squares > 0 ? static_cast<double>(std::sqrt(squares / 2 / sums.compared)) : 0,
                    .maskBelow = settings.omission.maskBelow,
                    .firstMaskMismatch = sums.masks.onOneSide > 0 ? sums.masks.firstOnOneSide : 0};
    if (sums.compared > 0)
        metrics.finite.emplace();
    for (const Metric& metric : allMetrics())
        if (metric.figure.derive && metric.appliesTo(metrics))
            metric.figure.derive(metrics, {sums, shape, ulpType, hasTokens, padded});
    return metrics;
}

} // namespace ts
