#pragma once

#include "core/base/Text.h"
#include "core/traces/Profile.h"
#include "core/traces/Totals.h"

#include <fmt/format.h>

#include <utility>

namespace ts::test {

/// The tables of a trace as text, with times in microseconds.
struct TraceFindings {
    explicit TraceFindings(const traces::TraceFile& file)
        : trace(file.trace), overview(traces::overviewOf(*trace, {})) {
        using namespace ts::traces;
        std::vector<std::string> parts;
        for (const OpRow& row : opRows(*trace, {}))
            parts.push_back(fmt::format("{} {}× {}/{} gpu {}", row.name, row.invocations, row.selfCpu / 1000,
                                        row.cpu / 1000, row.selfGpu / 1000));
        ops = join(std::exchange(parts, {}), "; ");
        for (const KernelRow& row : kernelRows(*trace, {}))
            parts.push_back(fmt::format("{} {}× {} {}", row.name, row.invocations, row.gpu / 1000,
                                        workTypeNames[static_cast<std::size_t>(row.type)]));
        kernels = join(std::exchange(parts, {}), "; ");
        for (const GpuUse& use : overview.gpus)
            parts.push_back(fmt::format("{}: busy {} of {}, overlap {}", use.pid, use.busy / 1000, use.span / 1000,
                                        use.overlap / 1000));
        gpus = join(std::exchange(parts, {}), "; ");
        for (const Problem& warning : file.warnings)
            parts.push_back(warning.cause);
        warnings = join(parts, "; ");
    }

    traces::TracePtr trace;
    traces::Overview overview;
    /// An operator's CPU time is written as self/total.
    std::string ops, kernels, gpus, warnings;
};

} // namespace ts::test
