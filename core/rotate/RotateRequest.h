#pragma once

#include "core/options/Option.h"
#include "core/rotate/RotationOptions.h"

namespace ts {

struct RotateRequest {
    std::optional<std::string> tensor;
    /// Every tensor is ranked, whatever `tensor` says.
    bool all = false;
    RotationOptions rotation;
    /// How many of the result's first values to list.
    std::optional<Index> values;

    /// The one tensor that is wanted, if not all are.
    std::optional<std::string> onlyTensor() const { return all ? std::nullopt : tensor; }
    /// A ranking needs a quantiser, and takes the usual one if none is chosen.
    RotationOptions forRanking() const {
        RotationOptions options = rotation;
        options.quant = options.quant ? options.quant : usualQuantFormat;
        return options;
    }
    bool operator==(const RotateRequest&) const = default;
};

Options optionsOf(RotateRequest& request);

} // namespace ts
