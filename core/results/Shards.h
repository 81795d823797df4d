#pragma once

// A comparison in parts, each made by a process of its own.
#include "core/results/SavedResult.h"

namespace ts::results {

/// "I/N", or "auto" for what Slurm or Open MPI says. Throws an Error.
Shard parseShard(const std::string& text);

/// Keeps the rows of one share. The shares are about equal in bytes.
void keepShare(SavedResult& planned, Shard shard);

std::string partPath(const std::string& folder, Shard shard);
/// Whether the file is there, sound, and this very part.
bool isFinished(const std::string& path, const SavedResult& planned);

/// The whole comparison, diagnosed. It reopens the dumps if their values are needed. Throws an Error that names a
/// missing or foreign part.
SavedResult mergeParts(const std::string& folder, std::vector<std::string>& partPaths, const Control& control = {});

} // namespace ts::results
