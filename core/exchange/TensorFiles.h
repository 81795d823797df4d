#pragma once

#include "core/base/OutputGuard.h"
#include "core/dumps/FileIndex.h"

namespace ts {

inline constexpr std::array<std::string_view, 5> tensorFileExtensions{".npy", ".safetensors", ".h5", ".csv", ".pt"};

/// Streams a tensor into a file of the format that its extension names, whole or not at all. A dtype that the format
/// lacks is widened to one that holds its values exactly. Throws an Error.
void writeTensorFile(const Destination& destination, const NamedTensor& named, const Control& control = {});

/// The same values as f32 or f64.
TensorPtr widened(const TensorPtr& tensor, DType type);

TensorPtr boxOf(TensorPtr tensor, const Box& box);

/// As numpy reads "2, 16:32, :": an index drops its axis, and negative numbers count from the end. Throws an Error.
TensorPtr sliced(const TensorPtr& tensor, std::string_view text);

} // namespace ts
