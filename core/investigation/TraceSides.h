#pragma once

#include "core/sources/SourceList.h"
#include "core/traces/TraceRequest.h"

namespace ts {

/// The baseline's or the target's trace.
struct TraceSide {
    std::string name;
    Role role;
    traces::ProfilePtr profile;

    /// The part of it that a step or else everything makes up; nothing if it lacks that step.
    std::optional<traces::Scope> scopeAt(std::optional<std::int64_t> step) const;

    bool operator==(const TraceSide&) const = default;
};

/// None, one or two, each at its lowest rank.
std::vector<TraceSide> traceSides(const SourceList& sources);
/// Reads that rank of each side that has it.
std::vector<TraceSide> atRank(std::vector<TraceSide> sides, std::optional<std::int64_t> rank,
                              const Control& control = {});

/// Unsets the rank, step and phase that no side has, and says why.
std::vector<Problem> dropUnmet(const std::vector<TraceSide>& sides, traces::TraceRequest& request);

/// What the Trace page and its view call each TableKind.
inline constexpr std::array<std::string_view, 4> traceTableTitles{"Operators", "Kernels", "Module calls", "Modules"};
/// The table to show first of one trace, or of a pair.
traces::TableKind usualTable(const traces::Profile& profile, bool isPair);

} // namespace ts
