#pragma once

#include "core/align/Dims.h"
#include "core/tensor/Tensor.h"

namespace ts {

struct MatchedAxes {
    TensorPtr baseline;
    TensorPtr target;
    /// The target's `t` or `s`, else the baseline's.
    std::optional<std::size_t> tokenAxis;
    /// Why they were left as they are, though both have dims.
    std::string trouble;
};

/// Brings the baseline into the target's order of dimensions, by name. Either dims may be null; if not, they have a dim
/// for each of the tensor's.
MatchedAxes matchAxes(const TensorPtr& baseline, const Dims* baselineDims, const TensorPtr& target,
                      const Dims* targetDims);

} // namespace ts
