// Values that left the range of their type or of a clamp, or that a mask replaced.
#include "core/cpu/CpuBackend.h"
#include "core/diagnosis/Detectors.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts::detect {
namespace {

using Block = Evidence::Block;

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

/// Nothing for a type with the range of f32 or more.
std::optional<FloatFormat> narrowFormatOf(DType type) {
    const std::optional<FloatFormat> format = infoOf(type).format;
    return format && format->largest < 1e38 ? format : std::nullopt;
}

bool overflows(const Tensor& baseline, const Tensor& target, Index first, const Control& control) {
    const std::optional<FloatFormat> format = narrowFormatOf(target.type());
    if (!format || cpuBackend()->stats(baseline, control).largestMagnitude() <= format->largest)
        return false;
    for (Index count = 0; first < target.count(); first += count) {
        control.check();
        count = std::min<Index>(1 << 14, target.count() - first);
        const std::vector<Wide> x = baseline.valuesIn(first, count);
        const std::vector<Wide> y = target.valuesIn(first, count);
        for (Index i = 0; i < count; ++i)
            if (!std::isfinite(y[i]) && std::isfinite(x[i]) && std::abs(x[i]) > format->largest)
                return true;
    }
    return false;
}

} // namespace

Hint nonFinite(const Tensor& baseline, const Tensor& target, Index count, Index first, const Control& control) {
    const std::string_view side = std::isfinite(target.valuesIn(first, 1).front()) ? "baseline" : "target";
    const Coordinate index = coordinateOf(first, target.shape());
    const bool overflow = overflows(baseline, target, first, control);
    return {HintKind::NonFinite,
            fmt::format("{} {} NaN or infinite on one side only, {}in the {} at {}.{}", count,
                        count == 1 ? "value is" : "values are", count == 1 ? "" : "the first ", side, toText(index),
                        overflow ? fmt::format(" {} overflowed.", target.dtypeName()) : ""),
            {{"count", Cell(count)}, {"index", index}, {"side", Cell(side)}, {"overflow", overflow}}};
}

Hint mask(const Shape& shape, Index count, Index first, bool isInTarget) {
    const std::string_view side = isInTarget ? "target" : "baseline";
    const Coordinate index = coordinateOf(first, shape);
    return {HintKind::Mask,
            fmt::format("{} {} masked on one side only, {}in the {} at {}. Check the mask and its offset.", count,
                        count == 1 ? "position is" : "positions are", count == 1 ? "" : "the first ", side,
                        toText(index)),
            {{"count", Cell(count)}, {"index", index}, {"side", Cell(side)}}};
}

bool isSaturated(double narrow, DType type, double wide) {
    const std::optional<FloatFormat> format = narrowFormatOf(type);
    if (!format || std::abs(narrow) != format->largest)
        return false;
    const double halfStep = std::ldexp(1.0, std::ilogb(format->largest) - format->mantissaBits - 1);
    return wide * std::copysign(1.0, narrow) > format->largest + halfStep;
}

std::optional<Hint> saturation(const Evidence& evidence) {
    for (const bool isTarget : {true, false}) {
        const DType type = (isTarget ? evidence.target() : evidence.baseline()).type();
        const std::optional<FloatFormat> format = narrowFormatOf(type);
        const auto isHeld = [&](double x, double y) {
            return std::abs(isTarget ? y : x) == format->largest &&
                   isSaturated(isTarget ? y : x, type, isTarget ? x : y);
        };
        if (const Index count = format ? countWhere(evidence, isHeld) : 0; count > 0)
            return Hint{HintKind::Clipped,
                        fmt::format("The {} is cut off at ±{:g}, the largest {}, in {} {}. Check its scale.",
                                    isTarget ? "target" : "baseline", format->largest, nameOf(type), count,
                                    count == 1 ? "place" : "places"),
                        {{"limit", Cell(format->largest)}, {"count", Cell(count)}}};
    }
    return std::nullopt;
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
    // No limit lies below a value of the target, so none explains the error of a smaller baseline.
    const auto errorWithinRange = [](const Block& block) {
        double largest = 0;
        double total = 0;
        for (const double y : block.y)
            largest = std::max(largest, std::abs(y));
        for (Index i = 0; i < block.size(); ++i)
            total += std::abs(block.x[i]) <= largest ? (block.y[i] - block.x[i]) * (block.y[i] - block.x[i]) : 0;
        return total;
    };
    if (!evidence.costWithin(1.0 / 16, 1, errorWithinRange))
        return std::nullopt;
    const double limit = cpuBackend()->stats(*evidence.y(), evidence.control()).largestMagnitude();
    if (limit == 0 || !evidence.isExplainedBy(eachValue([limit](double x) { return std::clamp(x, -limit, limit); })) ||
        countWhere(evidence, [limit](double, double y) { return std::abs(y) == limit; }) < 4)
        return std::nullopt;
    return Hint{HintKind::Clipped,
                fmt::format("The target is cut off at ±{:.3g}. Check a clamp or a quantisation scale.", limit),
                {{"limit", Cell(limit)}}};
}

} // namespace ts::detect
