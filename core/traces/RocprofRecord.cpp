#include "core/traces/RocprofRecord.h"

#include "core/base/Text.h"

namespace ts::traces {
namespace {

/// An id, which is mostly wrapped as {"handle": 7}. It may use all 64 bits.
RocprofRecord::Number handleOf(JsonCursor& cursor, std::string_view key = "handle") {
    const Token id = cursor.peek() == '{' ? memberOf(cursor, key) : cursor.value();
    return parseNumber<std::uint64_t>(id.raw);
}

RocprofRecord::Number* handleNamed(RocprofRecord& record, std::string_view key) {
    return key == "agent_id" || key == "dst_agent_id" ? &record.agent
           : key == "src_agent_id"                    ? &record.source
           : key == "queue_id"                        ? &record.queue
           : key == "stream_id"                       ? &record.stream
                                                      : nullptr;
}

RocprofRecord::Number* numberNamed(RocprofRecord& record, std::string_view key) {
    return key == "start_timestamp" ? &record.start
           : key == "end_timestamp" ? &record.end
           : key == "kind"          ? &record.kind
           : key == "operation"     ? &record.operation
           : key == "thread_id"     ? &record.thread
           : key == "kernel_id"     ? &record.kernel
           : key == "bytes"         ? &record.bytes
                                    : nullptr;
}

void readRecordMembers(JsonCursor& cursor, RocprofRecord& record) {
    cursor.members([&](std::string_view key) {
        if (key == "dispatch_info")
            readRecordMembers(cursor, record);
        else if (key == "correlation_id")
            record.correlation = handleOf(cursor, "internal");
        else if (key == "grid_size" || key == "workgroup_size")
            cursor.members([&](std::string_view axis) {
                if (const Token size = cursor.value(); axis == "x" || axis == "y" || axis == "z")
                    record.launch[(key == "grid_size" ? 0 : 3) + axis[0] - 'x'] = size.integer();
            });
        else if (RocprofRecord::Number* const handle = handleNamed(record, key))
            *handle = handleOf(cursor);
        else if (RocprofRecord::Number* const number = numberNamed(record, key))
            *number = cursor.value().integer();
        else
            cursor.value();
    });
}

} // namespace

RocprofRecord RocprofRecord::read(JsonCursor& cursor) {
    RocprofRecord record;
    readRecordMembers(cursor, record);
    return record;
}

Token memberOf(JsonCursor& cursor, std::string_view wanted) {
    Token found;
    cursor.members([&](std::string_view key) {
        const Token value = cursor.value();
        found = key == wanted ? value : found;
    });
    return found;
}

} // namespace ts::traces
