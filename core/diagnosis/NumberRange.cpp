// Values that left the range of their type, or of a clamp.
#include "core/cpu/CpuBackend.h"
#include "core/diagnosis/Detectors.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts::detect {
namespace {

using Block = Evidence::Block;

constexpr double largestHalf = 65504;

template <class Holds> Index countWhere(const Evidence& evidence, Holds holds) {
    Index total = 0;
    const auto countIn = [&](const Block& block) {
        Index count = 0;
        for (Index i = 0; i < block.size(); ++i)
            count += holds(block.x[i], block.y[i]) ? 1 : 0;
        return count;
    };
    evidence.sweep(1, countIn, [&](Index count) { total += count; });
    return total;
}

template <class Change> Evidence::Guess eachValue(Change change) {
    return [change](const Block& block, double* out) { std::ranges::transform(block.x, out, change); };
}

bool overflowsHalf(const Tensor& baseline, const Tensor& target, Index first, const Control& control) {
    if (target.type() != DType::F16 || cpuBackend()->stats(baseline, control).largestMagnitude() <= largestHalf)
        return false;
    for (Index count = 0; first < target.count(); first += count) {
        control.check();
        count = std::min<Index>(1 << 14, target.count() - first);
        const std::vector<Wide> x = baseline.valuesIn(first, count);
        const std::vector<Wide> y = target.valuesIn(first, count);
        for (Index i = 0; i < count; ++i)
            if (!std::isfinite(y[i]) && std::isfinite(x[i]) && std::abs(x[i]) > largestHalf)
                return true;
    }
    return false;
}

} // namespace

Hint nonFinite(const Tensor& baseline, const Tensor& target, Index count, Index first, const Control& control) {
    const std::string_view side = std::isfinite(target.valuesIn(first, 1).front()) ? "baseline" : "target";
    const Coordinate index = coordinateOf(first, target.shape());
    const bool overflow = overflowsHalf(baseline, target, first, control);
    return {HintKind::NonFinite,
            fmt::format("{} {} NaN or infinite on one side only, {}in the {} at {}.{}", count,
                        count == 1 ? "value is" : "values are", count == 1 ? "" : "the first ", side, toText(index),
                        overflow ? " f16 overflowed." : ""),
            {{"count", Cell(count)}, {"index", index}, {"side", Cell(side)}, {"overflow", overflow}}};
}

std::optional<Hint> underflow(const Evidence& evidence) {
    if (evidence.target().type() != DType::F16 ||
        !evidence.isExplainedBy(eachValue([](double x) { return halfToFloat(floatToHalf(static_cast<float>(x))); })))
        return std::nullopt;
    const Index zeroed = countWhere(evidence, [](double x, double y) { return y == 0 && x != 0; });
    return Hint{HintKind::Underflow,
                fmt::format("The values are too small for f16: {} became zero. Check the loss scale.", zeroed),
                {{"zeroed", Cell(zeroed)}}};
}

std::optional<Hint> clipping(const Evidence& evidence) {
    if (const Evidence* sample = evidence.sample()) { // the worst position would be one that is cut off
        const auto atWorst = [&](const TensorPtr& side) {
            return std::abs(side->valuesIn(evidence.worst(), 1).front());
        };
        if (atWorst(evidence.y()) > atWorst(evidence.x()) ||
            atWorst(evidence.y()) < 0.9 * cpuBackend()->stats(*sample->y(), evidence.control()).largestMagnitude())
            return std::nullopt;
    }
    const double limit = cpuBackend()->stats(*evidence.y(), evidence.control()).largestMagnitude();
    if (limit == 0 || !evidence.isExplainedBy(eachValue([limit](double x) { return std::clamp(x, -limit, limit); })) ||
        countWhere(evidence, [limit](double, double y) { return std::abs(y) == limit; }) < 4)
        return std::nullopt;
    return Hint{HintKind::Clipped,
                fmt::format("The target is cut off at ±{:.3g}. Check a clamp or a quantisation scale.", limit),
                {{"limit", Cell(limit)}}};
}

} // namespace ts::detect
