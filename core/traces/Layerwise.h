#pragma once

#include "core/json/JsonCursor.h"
#include "core/traces/Layers.h"
#include "core/traces/Trace.h"

namespace ts::traces {

/// The two tables of one phase in the JSON of vLLM's layerwise profiler.
struct Phase {
    /// Nothing if it is the whole file.
    std::optional<std::string> name;
    std::shared_ptr<const Layers> modules;
    std::shared_ptr<const Layers> summary;

    bool isWhole() const { return modules && summary; }
    /// Takes the value of a member of an object that may be a phase.
    void readMember(JsonCursor& cursor, std::string_view key);
};

} // namespace ts::traces
