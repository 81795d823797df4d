#pragma once

#include "core/dumps/FileIndex.h"

namespace ts {

/// The npy header, magic included, of a row-major array. Numpy must have a code for `type`.
std::string npyHeader(DType type, const Shape& shape);

} // namespace ts
