// The JSON of rocprofv3: for each process, tables of records and the lists that name what is in them.
#include "core/base/Text.h"
#include "core/traces/EventBuilder.h"
#include "core/traces/Readers.h"
#include "core/traces/RocprofRecord.h"

#include <algorithm>
#include <array>
#include <map>

namespace ts::traces {
namespace {

using Number = RocprofRecord::Number;

/// The lists of names may stand after the records. So a slice is first given the number of its Origin in the place of a
/// name, and gets its name and track when the whole process has been read.
class ProcessReader {
public:
    ProcessReader(JsonStream& stream, EventBuilder& builder, std::uint64_t index, const Control& control)
        : m_stream(stream), m_builder(builder), m_index(index), m_control(control) {}

    void read() {
        Events& events = m_builder.events();
        const std::size_t first = events.slices.size();
        m_stream.members([this](const std::string& key) {
            if (key == "metadata")
                m_pid = m_stream.parse([](JsonCursor& cursor) { return memberOf(cursor, "pid").integer(); });
            else if (key == "agents")
                m_stream.items([this] { readAgent(); });
            else if (key == "kernel_symbols")
                m_stream.items([this] { readSymbol(); });
            else if (key == "strings")
                m_stream.members([this](const std::string& list) { readStrings(list); });
            else if (key == "buffer_records")
                m_stream.members([this](const std::string& table) { readTable(table); });
            else
                m_stream.skip();
        });
        std::vector<Slice> patterns(m_origins.size());
        for (const auto& [origin, found] : m_origins)
            patterns[found.number] = patternOf(origin, found.byte);
        for (std::size_t at = first; at < events.slices.size(); ++at) {
            Slice& slice = events.slices[at];
            const Slice& pattern = patterns[slice.name];
            const auto message =
                slice.kind == Kind::Annotation ? m_messages.find(events.ids[at].external) : m_messages.end();
            slice.name = message == m_messages.end() ? pattern.name : message->second;
            slice.track = pattern.track;
            slice.kind = pattern.kind;
        }
    }

private:
    /// What decides a slice's name and track.
    struct Origin {
        Kind table;
        Number kind, operation, kernel, thread, agent, source, queue, stream;

        auto operator<=>(const Origin&) const = default;
    };
    struct FirstUse {
        std::uint32_t number;
        std::uint64_t byte;
    };

    /// The members of the next object that `keys` name, as text.
    template <std::size_t Count> std::array<std::string, Count> texts(const std::array<std::string_view, Count>& keys) {
        return m_stream.parse([&](JsonCursor& cursor) {
            std::array<std::string, Count> values;
            cursor.members([&](std::string_view key) {
                const Token value = key == "id" && cursor.peek() == '{' ? memberOf(cursor, "handle") : cursor.value();
                if (const auto wanted = std::ranges::find(keys, key); wanted != keys.end())
                    values[wanted - keys.begin()] = value.text();
            });
            return values;
        });
    }

    void readAgent() {
        const auto [id, type] = texts<2>({"id", "type"});
        m_agents[parseNumber<std::uint64_t>(id)] = type == "2" ? Number(m_gpuCount++) : std::nullopt;
    }

    void readSymbol() {
        const auto [id, formatted, plain] = texts<3>({"kernel_id", "formatted_kernel_name", "kernel_name"});
        m_kernels[parseNumber<std::int64_t>(id)] = formatted.empty() ? plain : formatted;
    }

    void readStrings(const std::string& list) {
        if (list == "buffer_records")
            m_stream.items([this] { m_operations.push_back(m_stream.parse(operationsOfKind)); });
        else if (list == "marker_api")
            m_stream.items([this] {
                const auto [id, message] = texts<2>({"key", "value"});
                m_messages[correlationKey(m_index, parseNumber<std::int64_t>(id))] = m_builder.name(message);
            });
        else
            m_stream.skip();
    }

    static std::vector<std::string> operationsOfKind(JsonCursor& cursor) {
        std::vector<std::string> names;
        cursor.members([&](std::string_view key) {
            if (key == "operations")
                cursor.items([&] { names.push_back(cursor.value().text()); });
            else
                cursor.value();
        });
        return names;
    }

    void readTable(const std::string& table) {
        const Kind kind = table == "kernel_dispatch" ? Kind::Kernel
                          : table == "memory_copy"   ? Kind::Transfer
                          : table == "marker_api"    ? Kind::Annotation
                          : table.ends_with("_api")  ? Kind::Runtime
                                                     : Kind::Marker;
        if (kind == Kind::Marker && m_stream.parse([](JsonCursor& cursor) { return cursor.upcoming() != '['; }))
            return m_stream.skip();
        std::int64_t unread = 0;
        m_stream.items([&] {
            if (kind != Kind::Marker)
                return readRecord(kind);
            m_stream.skip(0);
            ++unread;
        });
        if (unread > 0)
            m_builder.events().uncounted["of the table " + table] += unread;
    }

    void readRecord(Kind table) {
        const std::uint64_t byte = m_stream.offset();
        const RocprofRecord record = m_stream.parse(RocprofRecord::read);
        Events& events = m_builder.events();
        if (events.events % 65'536 == 0)
            m_control.report(m_stream.window().fraction());
        const Origin origin{table,        record.kind,   record.operation, record.kernel, record.thread,
                            record.agent, record.source, record.queue,     record.stream};
        const FirstUse use{static_cast<std::uint32_t>(m_origins.size()), byte};
        const std::span launch(record.launch);
        const std::uint32_t details = events.details(detailNumbers("grid size", launch.first(3)) +
                                                     detailNumbers("workgroup size", launch.last(3)) +
                                                     detailNumbers("bytes", {&record.bytes, 1}));
        // Where no calls are traced, work has the id of the range around its launch.
        const std::uint64_t id = correlationKey(m_index, record.correlation);
        m_builder.add(
            record.start, record.end,
            {.name = m_origins.try_emplace(origin, use).first->second.number, .details = details, .kind = table},
            {id, id}, 0, [&] { return m_stream.placeOf(byte); });
    }

    Slice patternOf(const Origin& origin, std::uint64_t byte) {
        const auto lookUp = [&](const auto& list, Number id, const char* what) -> decltype(auto) {
            if (!id || !list.contains(id))
                throwDamaged(m_builder.path(), m_stream.placeOf(byte),
                             std::string("the record's ") + what + " is not among those that the file lists");
            return list.at(id);
        };
        Slice pattern{.kind = origin.table};
        if (origin.table == Kind::Kernel) {
            pattern.name = nameOnce(lookUp(m_kernels, origin.kernel, "kernel"));
        } else {
            if (!(origin.kind >= 0 && origin.kind < std::ssize(m_operations) && origin.operation >= 0 &&
                  origin.operation < std::ssize(m_operations[*origin.kind])))
                throwDamaged(m_builder.path(), m_stream.placeOf(byte),
                             "the record's operation is not among those that the file lists");
            const std::string& operation = m_operations[*origin.kind][*origin.operation];
            pattern.name = nameOnce(operation);
            // The others are marks, and calls that steer the profiler or name a thread.
            if (origin.table == Kind::Annotation && operation.substr(0, 64).find("Range") == std::string::npos)
                pattern.kind = Kind::Marker;
        }
        Number gpu = isOnGpu(origin.table) ? lookUp(m_agents, origin.agent, "agent") : std::nullopt;
        if (!gpu && origin.table == Kind::Transfer)
            gpu = lookUp(m_agents, origin.source, "agent");
        if (!gpu) {
            pattern.kind = isOnGpu(origin.table) ? Kind::Marker : pattern.kind;
            pattern.track = m_builder.thread(m_pid.value_or(m_index), origin.thread.value_or(0));
            return pattern;
        }
        const std::string queue = origin.stream > 0 ? "Stream " + std::to_string(*origin.stream)
                                  : origin.queue    ? "Queue " + std::to_string(*origin.queue)
                                                    : "Copies";
        pattern.track =
            m_builder.queue(*gpu, queue + (m_index > 0 ? " of pid " + std::to_string(m_pid.value_or(m_index)) : ""));
        return pattern;
    }

    /// A long name may have many origins.
    std::uint32_t nameOnce(const std::string& listed) {
        const auto [known, isNew] = m_names.try_emplace(&listed);
        return isNew ? known->second = m_builder.name(listed) : known->second;
    }

    JsonStream& m_stream;
    EventBuilder& m_builder;
    std::uint64_t m_index;
    const Control& m_control;
    Number m_pid;
    /// The number of each that is a GPU.
    std::map<Number, Number> m_agents;
    std::int64_t m_gpuCount = 0;
    std::map<Number, std::string> m_kernels;
    /// By kind and operation.
    std::vector<std::vector<std::string>> m_operations;
    /// The names of ranges and marks, by their correlation key.
    std::map<std::uint64_t, std::uint32_t> m_messages;
    std::map<Origin, FirstUse> m_origins;
    std::map<const std::string*, std::uint32_t> m_names;
};

} // namespace

TraceFile readRocprof(JsonStream& stream, const std::string& path, const Control& control) {
    EventBuilder builder(path, "rocprof");
    const Control reading = control.part(0, 0.85);
    try {
        stream.key();
        std::uint64_t processes = 0;
        stream.items([&] { ProcessReader(stream, builder, processes++, reading).read(); });
        while (stream.goesOn('}')) {
            stream.key();
            stream.skip();
        }
    } catch (const JsonCursor::Fault& fault) {
        throwDamaged(path, stream.placeOf(stream.offset()),
                     !fault.isAtEnd             ? "this is not the JSON that rocprofv3 writes"
                     : stream.window().isLast() ? "rocprofv3's JSON ends too soon"
                                                : "a value has more than " + byteSize(longestValue));
    }
    if (const std::optional<std::uint64_t> more = stream.moreText())
        builder.warn({path, stream.placeOf(*more), "more text follows the end of the trace, and was skipped"});
    if (const std::string trouble = stream.drain(); !trouble.empty())
        throwDamaged(path, {}, trouble);
    return std::move(builder).finish(control.part(0.85, 1));
}

} // namespace ts::traces
