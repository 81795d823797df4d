#pragma once

#include "core/options/Option.h"
#include "core/traces/Columns.h"

namespace ts::traces {

struct TraceRequest {
    std::optional<TableKind> table;
    std::optional<std::size_t> top;
    std::optional<std::uint32_t> depth;
    std::optional<std::int64_t> rank;
    std::optional<std::int64_t> step;
    std::optional<std::string> phase;

    Limits limits() const { return {top.value_or(Limits().top), depth.value_or(Limits().depth)}; }
    bool operator==(const TraceRequest&) const = default;
};

Options optionsOf(TraceRequest& request);

} // namespace ts::traces
