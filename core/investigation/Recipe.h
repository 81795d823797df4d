#pragma once

#include "core/investigation/Investigation.h"
#include "core/sources/SourceList.h"

namespace ts {

/// The workspace that an investigation was opened from or saved to, with what it holds.
struct SavedWorkspace {
    std::string path;
    Investigation investigation;
};

/// How to make the report of an investigation again.
struct Recipe {
    /// For a shell, from any folder.
    std::string command;
    /// If not empty, the command names this path, and the investigation must be saved there along with the report.
    std::string newWorkspace;
};

/// The command names the workspace, or else the sources, if flags can say all the rest that bears on the report.
/// Otherwise it names a new workspace beside the report.
Recipe recipeOf(const Investigation& investigation, const SourceList& sources,
                const std::optional<SavedWorkspace>& workspace, const std::string& reportPath);

} // namespace ts
