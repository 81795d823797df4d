#pragma once

#include "core/accuracy/Record.h"

namespace ts {

/// The error of logs that hold no sound record.
class NoRecords : public Error {
public:
    NoRecords(const std::string& path, Index damaged);
};

/// Reads each file as one worker, side by side. Damaged records are skipped, with a warning for each file.
RunRecordsPtr readPrecisionLogs(const std::string& path, const std::vector<std::string>& files,
                                const Control& control = {});

/// f16 if the run has any such tensor, or else bf16 if it has that, or else f32.
DType precisionOfRun(const RunRecords& run);

} // namespace ts
