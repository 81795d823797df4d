#pragma once

#include "core/base/Control.h"
#include "core/base/Error.h"

#include <filesystem>
#include <vector>

namespace ts {

/// The names in a folder, less those that start with a dot, but for the .metadata of a checkpoint, and less links to a
/// folder that is listed already or lies above it. Only the folders are sorted.
struct Listing {
    std::vector<std::string> files;
    std::vector<std::string> folders;
    /// Links that lead nowhere, unless their names are those of dumps, which are among the files.
    std::vector<std::string> deadLinks;
};

/// Throws an Error if the folder cannot be listed.
Listing listFolder(const std::string& path);

/// The files in a folder and in all folders below it, as paths relative to it, in no order. Links are followed, and a
/// folder that is reached twice is read once, under a path without links if it has one. An inner folder that cannot be
/// listed is added to `warnings`, or throws an Error if that is null. A link that leads nowhere is added to them too.
std::vector<std::string> filesUnder(const std::string& path, const Control& control,
                                    std::vector<Problem>* warnings = nullptr);

std::string joinPath(const std::string& folder, const std::string& name);
/// Whether `folder` is `inner` or lies above it. Both are canonical.
bool encloses(const std::filesystem::path& folder, const std::filesystem::path& inner);

} // namespace ts
