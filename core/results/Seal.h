#pragma once

// The checksum of a saved result: a line of text after the end of the HDF5 data, where other readers do not look. It
// covers every byte before it, HDF5's own structure included.
#include "core/base/OutputFile.h"

namespace ts::results {

/// Appends the line to a file whose content is complete.
void seal(OutputFile& file);

/// Whether the file ends in such a line, right or wrong.
bool hasSeal(const std::string& path);

/// Whether it ends in the right one.
bool matchesSeal(const std::string& path);

} // namespace ts::results
