#pragma once

#include "core/compare/NamePairing.h"
#include "core/compare/PairRow.h"

namespace ts {

/// The values of --padding that name no tensor.
inline constexpr std::string_view usualPadding = "auto";
inline constexpr std::string_view noPadding = "none";

/// Whether a tensor of this name says which tokens are padding, given the value of --padding.
bool namesPadding(std::string_view name, std::string_view wanted);

/// Gives gaps to the rows whose leading dimensions or attention maps match one of the `masks`, which are the rows of
/// those tensors. It reads the masks. `names` are all of the baseline's, whatever the filter. Throws an Error if
/// `wanted` names a tensor and there is none.
void applyPadding(std::vector<PairRow>& rows, const std::vector<PairRow>& masks, const std::vector<TensorName>& names,
                  std::string_view wanted, std::vector<Problem>& warnings);

} // namespace ts
