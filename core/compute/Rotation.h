#pragma once

#include "core/compute/Moments.h"
#include "core/compute/Quantiser.h"
#include "core/tensor/Values.h"

#include <array>
#include <optional>
#include <vector>

namespace ts {

/// How rows are rotated. Each is cut into blocks; a block is padded with zeros, multiplied by the Kronecker product of
/// the family's matrix and Sylvester's, and cut back. Elements that are not finite count as 0.
struct RotationPlan {
    Index dim = 1;
    Index block = 1;
    /// `family` times a power of two.
    Index padded = 1;
    /// 1, 12, 20, 28 or 40.
    int family = 1;
    double scale = 1;
    /// The transposed matrix, the reciprocal of scale · block, and the signs last.
    bool inverse = false;
    /// For random signs.
    std::optional<std::uint64_t> seed;
    /// The arithmetic is in double. Without this the input's type must fit a float.
    bool precise = false;

    /// The order of Sylvester's matrix.
    Index runLength() const { return padded / family; }
    double factor() const { return inverse ? 1 / (scale * static_cast<double>(block)) : scale; }
    DType resultType() const { return precise ? DType::F64 : DType::F32; }
    bool operator==(const RotationPlan&) const = default;
};

/// The Hadamard matrix of order 1, 12, 20, 28 or 40, row by row, as fast-hadamard-transform has it.
std::vector<float> familyMatrix(int order);

/// A plan with its tables.
struct Rotation : RotationPlan {
    /// A plan for some of the blocks of a row takes its signs from their first channel on.
    explicit Rotation(const RotationPlan& plan, Index firstChannel = 0);

    /// ±1 for each channel; empty without a seed.
    std::vector<float> signs;
    /// Run k of a block becomes the sum of each run i times mixer[i · family + k].
    std::vector<float> mixer;
};

struct RotationQuery {
    std::optional<Quantiser> quantiser;
    /// The largest magnitudes before and after, if the quantiser needs them.
    std::array<double, 2> tensorMax{};
};

/// What one pass gathers of a tensor's rows before and after rotating them.
struct RotationSums {
    struct Side {
        Moments<Wide> moments;
        /// The largest magnitude in each channel.
        std::vector<double> channelMax;
        /// The sum of the squared errors of quantising.
        Wide quantError = 0;
    };

    explicit RotationSums(Index dim);
    void merge(const RotationSums& other);

    std::array<Side, 2> sides;
    Index nonFinite = 0;
};

} // namespace ts
