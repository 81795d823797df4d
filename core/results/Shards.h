#pragma once

// A comparison in parts, each made by a process of its own.
#include "core/results/SavedResult.h"

namespace ts::results {

inline constexpr Index mostShards = 99'999;

/// Keeps the rows of the part's own shard. The shares are about equal in bytes.
void keepShare(SavedResult& planned);

std::string partPath(const std::string& folder, Shard shard);
/// Whether the file is there, sound, and this very part.
bool isFinished(const std::string& path, const SavedResult& planned);
/// A comparison may have been split more than once, into different numbers of shards. This is one sound part of each
/// split that a job array made of it.
std::vector<SavedResult> arrayPartOfEachSplit(const std::string& folder, const std::string& fingerprint);

/// The whole comparison, diagnosed. It reopens the dumps if their values are needed. Throws an Error that names a
/// missing or foreign part. The guard learns of every file that it rests on.
SavedResult mergeParts(const std::string& folder, OutputGuard& guard, const Control& control = {});

} // namespace ts::results
