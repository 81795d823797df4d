#pragma once

// An investigation as a JSON file. docs/stored-files.md has the keys.
#include "core/investigation/Investigation.h"

namespace ts {

inline constexpr int workspaceVersion = 1;

/// With the sources' paths relative to the folder of `path`.
std::string workspaceText(Investigation investigation, const std::string& path);

/// Throws an Error if it is no workspace, or of a later version. An option with a bad value is left out, with a
/// warning.
Investigation readWorkspace(const std::string& path, std::vector<Problem>& warnings);

} // namespace ts
