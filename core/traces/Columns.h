#pragma once

// The tables of a study. Each keeps alive what it looks at, and its column keys are those of the JSON.
#include "core/tables/Table.h"
#include "core/traces/Study.h"

namespace ts::traces {

/// What to leave out. Neither changes a percentage.
struct Limits {
    std::size_t top = std::numeric_limits<std::size_t>::max();
    std::uint32_t depth = none;
};

using ChangesPtr = std::shared_ptr<const std::vector<Change>>;

Table tableOf(const StudyPtr& study, TableKind table, const Limits& limits = {});
/// Its keys are those of the JSON's inner objects, as in "delta.cuda_time_us".
Table changeTable(const ChangesPtr& changes, TableKind table, const Limits& limits = {});

Table gpuTable(std::vector<GpuUse> gpus);
Table stepTable(const StudyPtr& study);
Table memoryTable(const StudyPtr& study);
Table counterTable(const StudyPtr& study);
/// A row for each GPU of each rank.
Table rankTable(const ProfilePtr& profile);

} // namespace ts::traces
