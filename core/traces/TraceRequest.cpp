#include "core/traces/TraceRequest.h"

#include "core/options/Fields.h"

namespace ts::traces {

Options optionsOf(TraceRequest& request) {
    std::optional<TableKind>& table = request.table;
    const Field tableField = ts::field::choice(
        {tableNames.begin(), tableNames.end()},
        [&table] { return table ? std::optional(static_cast<std::size_t>(*table)) : std::nullopt; },
        [&table](std::optional<std::size_t> at) { table = at ? std::optional(allTables[*at]) : std::nullopt; });
    return {
        {"--table", "table", "Only this table", tableField, "Only this table"},
        {"--top", "top", "First rows", ts::field::fromZero(request.top, "N"), "Only the first N operators and kernels"},
        {"--depth", "depth", "Depth of modules", ts::field::fromZero(request.depth, "D"),
         "Only the modules down to depth D; a root has 0"},
        {"--rank", "rank", "Rank of the trace", ts::field::number(request.rank, "R", "a whole number"),
         "The rank to analyse (default the lowest)"},
        {"--step", "step", "Step of the trace", ts::field::number(request.step, "N", "a whole number"),
         "Only this step and the GPU work that it launches"},
        {"--phase", "phase", "Phase", ts::field::text(request.phase, "NAME"),
         "The phase of vLLM's layerwise profile (default the first)"},
    };
}

} // namespace ts::traces
