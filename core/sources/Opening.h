#pragma once

// The one place that decides what a path holds.
#include "core/sources/Source.h"

namespace ts {

bool isWorkspace(const std::string& path);

/// Whether it is a file that no format claims by its name or its content, and that is no text.
bool mayBeRaw(const std::string& path);

/// Reads all that a path holds, and tells its kind by content. If that fails, its problems say why, and a source with a
/// role keeps its kind. Throws only Cancelled.
OpenSource readSource(const Source& source, const logs::ReadOptions& logOptions, const Control& control = {});

// A command reads only the part that it needs. Each of these throws an Error if the path does not hold that.

/// Opens the dumps side by side. If several are bad, the first one's error is thrown.
std::vector<OpenSource> openTensors(const std::vector<Source>& sources, const Control& control = {});
/// Precision logs, or else a dump.
OpenSource openRecords(const Source& source, const Control& control = {});
/// Of a folder, the logs with a usual name, or else any.
OpenSource openRuns(const Source& source, const std::optional<std::string>& label, logs::ReadOptions options,
                    const Control& control = {});
OpenSource openTrace(const Source& source, std::optional<std::int64_t> rank, const Control& control = {});

/// The logs that `path` stands for, in natural order: itself if it is a file of no dump format, or a folder's workers.
std::vector<std::string> precisionLogsAt(const std::string& path, const RawOptions& raw = {});

} // namespace ts
