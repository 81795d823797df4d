#pragma once

#include "core/json/JsonCursor.h"

#include <array>

namespace ts::traces {

/// What matters of a dispatch, a copy or a call in rocprofv3's JSON.
struct RocprofRecord {
    using Number = std::optional<std::int64_t>;

    Number start, end, kind, operation, thread, correlation, kernel, queue, stream, bytes;
    /// The agent that runs it or receives the copy, and the one that sends it.
    Number agent, source;
    /// The grid and the workgroup, both in work-items.
    std::array<Number, 6> launch;

    static RocprofRecord read(JsonCursor& cursor);
};

/// Takes an object, and returns the value of one member.
Token memberOf(JsonCursor& cursor, std::string_view wanted);

} // namespace ts::traces
