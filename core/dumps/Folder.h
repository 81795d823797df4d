#pragma once

#include "core/dumps/FileIndex.h"
#include "core/dumps/Listing.h"

namespace ts {

/// What came of reading one file of many.
struct FileOutcome {
    FileIndex index;
    std::optional<Problem> problem;
    /// The problem is that the file is no dump at all, or is a zip of other things.
    bool foreign = false;
    bool isOtherArchive = false;
};

/// Reads the files' indexes on all cores.
std::vector<FileOutcome> readFileIndexes(const std::vector<std::string>& paths,
                                         const std::function<ReadOptions(const std::string& path)>& optionsFor,
                                         const Control& control);

/// All the tensors in the files under a folder. A dump file that cannot be read becomes an entry with its problem.
Dump openPlainFolder(const std::string& path, const RawOptions& raw, const Control& control);

} // namespace ts
