#include "core/accuracy/AccuracyRequest.h"

#include "core/options/Fields.h"

#include <algorithm>

namespace ts {
namespace {

/// Workspaces have it as text.
Field lossScaleField(double& scale) {
    const auto set = [&scale](const Json& json) {
        if (const std::optional<double> value = parseLossScale(json.spelling()))
            scale = *value;
        else if (!json.isNull())
            field::refuse(json, "a finite number above 0");
    };
    return field::single("S", [&scale] { return Json(Json(scale).spelling()); }, set);
}

Field formatField(std::optional<DType>& format) {
    return field::choice(
        field::namesOf(accuracyFormats, [](DType type) { return nameOf(type); }),
        [&format]() -> std::optional<std::size_t> {
            return format ? std::optional(std::ranges::find(accuracyFormats, *format) - accuracyFormats.begin())
                          : std::nullopt;
        },
        [&format](std::optional<std::size_t> at) { format = at ? std::optional(accuracyFormats[*at]) : std::nullopt; });
}

Field allowanceField(bool& byDtype) {
    return field::choice(
        {"fixed", "dtype"}, [&byDtype] { return std::optional<std::size_t>(byDtype ? 1 : 0); },
        [&byDtype](std::optional<std::size_t> at) { byDtype = at == 1U; });
}

Field inputField(std::optional<AccuracyInput>& input) {
    const auto set = [&input](const Json& json) {
        const std::optional<Index> number = json.asInteger();
        input = number >= 0 && number <= 2 ? std::optional(static_cast<AccuracyInput>(*number)) : std::nullopt;
    };
    return field::hidden(field::single({}, [&input] { return input ? Json(static_cast<int>(*input)) : Json(); }, set));
}

} // namespace

AccuracySettings AccuracyRequest::settingsFor(const Lineup& lineup) const {
    const bool allowsForBf16 = allowsByDtype && lineup.comparesBf16();
    const bool isBf16 = lineup.precisions[1] == DType::BF16 || (allowsForBf16 && lineup.isReversed());
    return {lossScale, format.value_or(isBf16 ? DType::BF16 : DType::F16), allowsForBf16};
}

Options optionsOf(AccuracyRequest& request) {
    return {
        {"--loss-scale", "loss_scale", "Loss scale", lossScaleField(request.lossScale),
         "The factor on the second run's gradients", "1"},
        {"--as", "format", "Format", formatField(request.format), "The format that values must fit"},
        {"--allowance", "allowance", "Allowance", allowanceField(request.allowsByDtype),
         "What is a mismatch: dtype allows for the rounding of bf16, and fixed is always a max or min off by 0.01 + 1%",
         "dtype"},
        {"--abnormal-only", "abnormal_only", "Only abnormal rows", field::toggle(request.abnormalOnly),
         "List only the flagged rows"},
        {"", "input", "", inputField(request.input)},
    };
}

std::optional<double> parseLossScale(std::string_view text) {
    const bool isPower = trimmed(text).starts_with("2^");
    const std::optional<double> number = parseNumber<double>(trimmed(text).substr(isPower ? 2 : 0));
    const double scale = !number ? 0 : isPower ? std::exp2(*number) : *number;
    return scale > 0 && std::isfinite(scale) ? std::optional(scale) : std::nullopt;
}

} // namespace ts
