#pragma once

#include "core/traces/Overview.h"
#include "core/traces/TraceFile.h"

namespace ts::traces {

struct Rank {
    std::int64_t rank = 0;
    std::string path;
    /// Relative to the folder.
    std::string file;
    Nanos duration = 0;
    std::vector<GpuUse> gpus;
};

/// A trace file, or a folder of them with one rank at hand.
struct Profile {
    std::string path;
    std::vector<Rank> ranks;
    /// Into `ranks`.
    std::size_t chosen = 0;
    /// A trace with the overview of all of it, or else vLLM's phases.
    TracePtr trace;
    Overview overview;
    std::vector<Phase> phases;
    std::vector<std::string> files;
    std::vector<Problem> warnings;

    std::string_view format() const { return trace ? trace->format : "vllm-layerwise"; }
    /// The first without a name. Throws an Error that lists the phases.
    const Phase& phase(const std::optional<std::string>& name) const;
    /// The name, if it has such a phase.
    std::optional<std::string> phaseIfAny(const std::optional<std::string>& name) const;
};

using ProfilePtr = std::shared_ptr<const Profile>;

/// Chooses the lowest rank by default. Throws NotATrace, or an Error that lists the ranks.
ProfilePtr readProfile(const std::string& path, std::optional<std::int64_t> rank = {}, const Control& control = {});

/// The same profile with another of its ranks, of which only the file is read.
ProfilePtr withRank(const Profile& profile, std::size_t chosen, const Control& control = {});

} // namespace ts::traces
