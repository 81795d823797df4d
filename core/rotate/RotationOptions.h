#pragma once

#include "core/base/Error.h"
#include "core/compute/Rotation.h"
#include "core/tensor/Tensor.h"

namespace ts {

struct RotationKind {
    std::string_view name;
    /// 0 leaves it to the length.
    int family;
};

inline constexpr std::array<RotationKind, 6> rotationKinds{
    {{"auto", 0}, {"pow2", 1}, {"12n", 12}, {"20n", 20}, {"28n", 28}, {"40n", 40}}};

struct QuantFormat {
    std::string_view name;
    /// Its group is set if the format fixes it.
    Quantiser quantiser;

    bool fixesGroup() const { return quantiser.group != Quantiser::wholeTensor; }
};

inline constexpr std::array<QuantFormat, 5> quantFormats{{
    {"int8", {{7, 7, 127}}},
    {"int4", {{3, 3, 7}}},
    {"f8_e4m3fn", {{3, -6, 448}}},
    {"mxfp4", {{1, 0, 6}, Quantiser::Scaling::PowerOfTwo, 32}},
    {"nvfp4", {{1, 0, 6}, Quantiser::Scaling::TwoLevel, 16}},
}};
inline constexpr const QuantFormat* usualQuantFormat = &quantFormats[1];

/// What the user asks for, whatever the tensor.
struct RotationOptions {
    static constexpr Index eachRow = -1;

    /// 0 for auto.
    int family = 0;
    /// Negative from the end.
    Index axis = -1;
    std::optional<Index> block;
    std::optional<double> scale;
    bool inverse = false;
    std::optional<std::uint64_t> seed;
    const QuantFormat* quant = nullptr;
    /// eachRow, Quantiser::wholeTensor or a number of channels. A format that fixes its group ignores it.
    Index group = eachRow;

    /// For rows of `dim` channels.
    std::optional<Quantiser> quantiser(Index dim) const;
    bool operator==(const RotationOptions&) const = default;
};

struct PlannedRotation {
    RotationPlan plan;
    std::size_t axis = 0;
    std::vector<Problem> warnings;
};

/// Throws an Error, with no file or place, if the tensor cannot be rotated so.
PlannedRotation planRotation(const Tensor& tensor, const RotationOptions& options);

/// The blocks that divide `dim` and need no padding, largest first; `family` is 0 for any.
std::vector<Index> exactBlocks(Index dim, int family);
std::string_view kindName(int family);

} // namespace ts
