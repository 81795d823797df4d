#pragma once

#include "core/base/Bytes.h"
#include "core/base/Control.h"
#include "core/traces/Layerwise.h"

namespace ts::traces {

class NotATrace : public Error {
public:
    using Error::Error;
};

struct TraceFile {
    /// A Chrome trace, or else the phases of vLLM's layerwise profile.
    TracePtr trace;
    std::vector<Phase> phases;
    /// From distributedInfo.
    std::optional<std::int64_t> rank;
    std::vector<Problem> warnings;
};

/// Throws NotATrace, quickly for most other files. The result does not depend on the size of the pieces that are
/// parsed side by side.
TraceFile readTraceFile(const BytesPtr& file, const Control& control = {}, std::size_t pieceSize = 256 << 10);

} // namespace ts::traces
