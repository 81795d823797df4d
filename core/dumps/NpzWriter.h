#pragma once

#include "core/dumps/FileIndex.h"

namespace ts {

/// The npy header, magic included, of a row-major array. Numpy must have a code for `type`.
std::string npyHeader(DType type, const Shape& shape);

/// An uncompressed npz of the tensors, in their order. It is built in memory and must stay under 4 GiB.
std::string npzArchive(const std::vector<NamedTensor>& tensors);

} // namespace ts
