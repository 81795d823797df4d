#pragma once

#include "core/dumps/Dump.h"

namespace ts {

/// The dump in an SGLang dumper folder or forward-hook folder, or in the parent of one; nothing for any other folder.
std::optional<Dump> openSglangFolder(const std::string& path, const Control& control);

/// Into the order of execution. Each must have a place.
void sortByPlace(std::vector<DumpEntry>& entries);

} // namespace ts
