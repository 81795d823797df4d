#pragma once

#include "core/accuracy/Record.h"

namespace ts {

/// The logs that `path` stands for, in natural order: itself if it is a file of no dump format, or a folder's workers.
/// None means that it is a dump.
std::vector<std::string> precisionLogsAt(const std::string& path, const RawOptions& raw = {});

/// The error of logs that hold no sound record.
class NoRecords : public Error {
public:
    NoRecords(const std::string& path, Index damaged);
};

/// Reads each file as one worker, side by side. Damaged records are skipped, with a warning for each file.
RunRecordsPtr readPrecisionLogs(const std::string& path, const std::vector<std::string>& files,
                                const Control& control = {});

} // namespace ts
