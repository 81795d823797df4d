#pragma once

#include "core/base/Bytes.h"
#include "core/base/Control.h"
#include "core/traces/Layerwise.h"

namespace ts::traces {

class NotATrace : public Error {
public:
    using Error::Error;
};

/// A file whose kind is known, so that no other reader need try it, but which is damaged or of a kind that is not read.
class UnreadTrace : public NotATrace {
public:
    explicit UnreadTrace(Problem problem, bool isOfProfiler = true)
        : NotATrace(std::move(problem)), m_isOfProfiler(isOfProfiler) {}
    /// If not, it is not missed in a folder.
    bool isOfProfiler() const { return m_isOfProfiler; }

private:
    bool m_isOfProfiler;
};

inline constexpr std::string_view xplaneEnding = ".xplane.pb";

struct TraceFile {
    /// A trace of events, or else the phases of vLLM's layerwise profile.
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
