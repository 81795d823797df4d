#pragma once

#include "core/dumps/FileIndex.h"
#include "core/dumps/ZipArchive.h"

namespace ts {

/// The tensors of a .keras archive, which are those of one HDF5 file in it.
FileIndex readKeras(const ZipArchive& zip, const ZipArchive::Member& weights, const ReadOptions& options);

} // namespace ts
