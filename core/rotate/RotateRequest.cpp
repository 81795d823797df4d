#include "core/rotate/RotateRequest.h"

#include "core/options/Fields.h"

#include <algorithm>
#include <cmath>

namespace ts {
namespace {

Field kindField(int& family) {
    return field::choice(
        field::namesOf(rotationKinds, &RotationKind::name),
        [&family] { return std::ranges::find(rotationKinds, family, &RotationKind::family) - rotationKinds.begin(); },
        [&family](std::optional<std::size_t> at) { family = rotationKinds[at.value_or(0)].family; });
}

Field quantField(const QuantFormat*& quant) {
    return field::choice(
        field::namesOf(quantFormats, &QuantFormat::name),
        [&quant] { return quant ? std::optional<std::size_t>(quant - quantFormats.data()) : std::nullopt; },
        [&quant](std::optional<std::size_t> at) { quant = at ? &quantFormats[*at] : nullptr; });
}

/// It is typed as "tensor", "row" or a count, and stored as the number that RotationOptions has.
Field groupField(Index& group) {
    const auto set = [&group](const Json& json) {
        const std::optional<Index> number = json.asInteger();
        if (json.spelling() == "row" || json.spelling() == "tensor")
            group = json.spelling() == "row" ? RotationOptions::eachRow : Quantiser::wholeTensor;
        else if (number >= (json.type() == Json::Type::Number ? RotationOptions::eachRow : 1))
            group = *number;
        else if (!json.isNull())
            field::refuse(json, "tensor, row or a number of channels");
    };
    Field result = field::single("tensor|row|N", [&group] { return Json(group); }, set);
    result.text = [&group] {
        return group == RotationOptions::eachRow ? "row"
               : group == Quantiser::wholeTensor ? "tensor"
                                                 : std::to_string(group);
    };
    result.arguments = [text = result.text](const std::string& flag) { return Words{flag, text()}; };
    return result;
}

} // namespace

Options optionsOf(RotateRequest& request) {
    using namespace field;
    RotationOptions& rotation = request.rotation;
    return {
        {"--tensor", "tensor", "Only this tensor", text(request.tensor, "NAME"), "The tensor, if the dump has several"},
        {"--all", "all", "Every tensor", toggle(request.all), "Rank every tensor by what rotation gains"},
        {"--kind", "kind", "Kind of rotation", kindField(rotation.family), "The matrix; auto never pads", "auto"},
        {"--axis", "axis", "Axis",
         number(rotation.axis, "A", "an axis", [](Index axis) { return axis > -1000 && axis < 1000; }),
         "The axis of the channels", "-1"},
        {"--block", "block", "Block",
         number(rotation.block, "B", "a whole number from 1 up", [](Index block) { return block > 0; }),
         "Rotate each B channels apart"},
        {"--scale", "scale", "Scale",
         number(rotation.scale, "S", "a finite number other than 0", [](double scale) { return std::isnormal(scale); }),
         "The factor on the result (default 1/sqrt(B))"},
        {"--inverse", "inverse", "Inverse", toggle(rotation.inverse),
         "Undo the rotation that the other options describe"},
        {"--seed", "seed", "Seed of the signs",
         number(rotation.seed, "N", "a whole number from 0 to 2^63 - 1",
                [](std::uint64_t seed) { return seed >> 63U == 0; }),
         "Flip the channels' signs at random first"},
        {"--quant", "quant", "Quantiser", quantField(rotation.quant),
         "Measure the error of quantising before and after"},
        {"--group", "group", "Group", groupField(rotation.group), "What shares a scale", "row"},
        {"--values", "values", "First values", fromZero(request.values, "N"),
         "Add the result's first N values and a checksum"},
    };
}

} // namespace ts
