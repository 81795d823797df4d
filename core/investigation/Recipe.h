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
    /// What no flag can say and the workspace does not hold, such as "the notes".
    Words omissions;
};

/// The command names the workspace if flags can say what has changed since, and otherwise the sources.
Recipe recipeOf(const Investigation& investigation, const SourceList& sources,
                const std::optional<SavedWorkspace>& workspace, const std::string& reportPath);

} // namespace ts
