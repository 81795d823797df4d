#pragma once

#include "core/logs/LogRequest.h"
#include "core/sources/SourceList.h"

namespace ts {

/// The runs of all open logs, with labels for people. Those of the baseline and the target come first.
struct RunSet {
    RunSet() = default;
    RunSet(const SourceList& sources, const logs::LogRequest& request);

    std::vector<logs::Run> runs;
    /// For each run, a name that never changes, and the role of its source if it is that source's first.
    std::vector<std::string> keys;
    std::vector<std::optional<Role>> roles;
    /// Why an option that does not suit these runs was passed over.
    std::vector<Problem> unmet;

    /// Each run's place in the palette. `given` has those of the runs without a role, and gets the new ones.
    std::vector<std::size_t> colours(std::map<std::string, std::size_t>& given) const;
};

} // namespace ts
