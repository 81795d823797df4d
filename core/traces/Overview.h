#pragma once

#include "core/traces/Trace.h"

namespace ts::traces {

enum class WorkType { Compute, Communication, Memory };
inline constexpr std::array<std::string_view, 3> workTypeNames{"compute", "communication", "memory"};
WorkType typeOf(Kind kind, std::string_view name);

/// Each time but the span is the length of a union of intervals.
struct GpuUse {
    std::string pid;
    Nanos span = 0;
    Nanos busy = 0;
    std::array<Nanos, workTypeNames.size()> byType{};
    Nanos overlap = 0;

    Nanos operator[](WorkType type) const { return byType[static_cast<std::size_t>(type)]; }
};

struct StepTimes {
    Step step;
    /// From the trace's origin.
    Nanos start = 0;
    Nanos cpu = 0;
    Nanos gpu = 0;
};

struct Overview {
    std::array<std::int64_t, kindNames.size()> counts{};
    std::int64_t unlinked = 0;
    Nanos duration = 0;
    Nanos outsideModules = 0;
    std::vector<GpuUse> gpus;
    std::vector<StepTimes> steps;
};

Overview overviewOf(const Trace& trace, const Scope& scope);

/// Throws an Error that lists the steps there are.
Scope scopeOfStep(const Trace& trace, std::int64_t number, const std::string& path);

} // namespace ts::traces
