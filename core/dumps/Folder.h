#pragma once

#include "core/dumps/FileIndex.h"

namespace ts {

/// The names in a folder, less those that start with a dot and links to a folder that is listed already or lies above
/// it. Only the folders are sorted.
struct Listing {
    std::vector<std::string> files;
    std::vector<std::string> folders;
};

/// Throws an Error if the folder cannot be listed.
Listing listFolder(const std::string& path);

/// The files in a folder and in all folders below it, as paths relative to it, in no order. Links are followed, and a
/// folder that is reached twice is read once, under a path without links if it has one. An inner folder that cannot be
/// listed is added to `warnings`, or throws an Error if that is null.
std::vector<std::string> filesUnder(const std::string& path, const Control& control,
                                    std::vector<Problem>* warnings = nullptr);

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

std::string joinPath(const std::string& folder, const std::string& name);

} // namespace ts
