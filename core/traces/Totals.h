#pragma once

// Time by operator and by kernel.
#include "core/base/Control.h"
#include "core/traces/Overview.h"

namespace ts::traces {

struct OpRow {
    std::string name;
    Kind kind = Kind::Op;
    std::int64_t invocations = 0;
    Nanos cpu = 0;
    Nanos selfCpu = 0;
    Nanos gpu = 0;
    Nanos selfGpu = 0;
};

struct KernelRow {
    std::string name;
    WorkType type = WorkType::Compute;
    std::int64_t invocations = 0;
    Nanos gpu = 0;
    std::optional<double> percent;
    Nanos shortest = never;
    Nanos longest = 0;
    std::optional<std::string> op;
};

/// The name of the row that a host slice counts in.
std::string_view opRowName(std::string_view name);

/// Nothing if the whole is 0.
inline std::optional<double> percentOf(Nanos part, Nanos whole) {
    return whole == 0 ? std::nullopt : std::optional(100 * static_cast<double>(part) / static_cast<double>(whole));
}

std::vector<OpRow> opRows(const Trace& trace, const Scope& scope, const Control& control = {});
std::vector<KernelRow> kernelRows(const Trace& trace, const Scope& scope, const Control& control = {});

} // namespace ts::traces
