#include "core/traces/XPlane.h"

#include "core/base/Protobuf.h"
#include "core/base/Text.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <array>
#include <map>

namespace ts::traces {
namespace {

constexpr std::uint32_t numberField(int number) {
    return tag_and_type(number, Wire::varint);
}
constexpr std::uint32_t bytesField(int number) {
    return tag_and_type(number, Wire::length_delimited);
}

/// Calls `visit` with each nested message or string of this number.
template <class Visit> void forEachField(std::string_view data, int number, Visit visit) {
    for (pbf_reader message(data.data(), data.size()); message.next(number, Wire::length_delimited);)
        visit(viewOf(message));
}

std::int64_t integerField(std::string_view data, int number) {
    pbf_reader message(data.data(), data.size());
    return message.next(number, Wire::varint) ? message.get_int64() : 0;
}

/// The nearest nanosecond, if there is one.
std::optional<Nanos> nanosAfter(Nanos origin, std::int64_t picos, std::int64_t morePicos = 0) {
    constexpr std::int64_t half = 500;
    if (morePicos < 0 || __builtin_add_overflow(picos, morePicos, &picos) ||
        __builtin_add_overflow(origin, picos / 1000 + picos % 1000 / half, &origin))
        return std::nullopt;
    return origin;
}

/// TensorFlow's notes to its own tools, which its viewer does not show.
bool isBookkeeping(std::string_view event) {
    constexpr std::array<std::string_view, 5> queues{"Prefetch", "ParallelInterleave", "ParallelMap", "MapAndBatch",
                                                     "ParseExample"};
    return event == "MemoryAllocation" || event == "MemoryDeallocation" ||
           event == "ParallelInterleaveInitializeInput" ||
           ((event.ends_with("Produce") || event.ends_with("Consume")) &&
            std::ranges::count(queues, event.substr(0, event.size() - 7)) > 0);
}

/// A plane is a process, and each of its lines a track.
class PlaneReader {
public:
    /// The plane stands at `offset` in the file.
    PlaneReader(std::string_view plane, std::uint64_t offset, EventBuilder& builder)
        : m_plane(plane), m_offset(offset), m_at(plane.data()), m_builder(builder) {}

    void read(std::set<std::string>& pids, const Control& control) try {
        if (!pbf_reader(m_plane.data(), m_plane.size()).next(3, Wire::length_delimited)) // it has no lines
            return;
        const std::string_view name = fieldOf(m_plane, 2);
        const bool isDevice = name.starts_with("/device:");
        m_isUnknown = !isDevice && !name.starts_with("/host:");
        // Tables call "/device:GPU:3" GPU 3.
        const std::optional<int> ordinal = isDevice ? parseNumber<int>(name.substr(name.rfind(':') + 1)) : std::nullopt;
        const std::string pid = ordinal && !pids.contains(std::to_string(*ordinal))
                                    ? std::to_string(*ordinal)
                                    : "plane " + std::to_string(pids.size());
        pids.insert(pid);
        readMetadata(control);
        Events& events = m_builder.events();
        const std::int64_t before = std::ssize(events.slices);
        m_builder.nameProcess(m_builder.track(pid, ""), name);
        forEachField(m_plane, 3, [&](std::string_view line) { readLine(line, pid, control); });
        if (m_isUnknown && std::ssize(events.slices) > before)
            events.uncounted["on " + mendedUtf8(name)] += std::ssize(events.slices) - before;
    } catch (const protozero::exception&) {
        fail("a message of the XSpace is malformed");
    }

private:
    struct Value {
        std::optional<std::int64_t> number;
        std::string_view text;
    };
    /// What an event's stats say, as the `args` of a Chrome trace would.
    struct Stats {
        Events::Ids ids;
        Events::Traits traits = Events::HasNoCategory;
        std::map<std::string_view, Value> kept;
    };
    struct EventType {
        std::uint32_t name = 0;
        Kind kind = Kind::Op;
        Stats stats;
    };
    struct StatType {
        std::string_view name;
        bool isKept = false;
    };

    std::string place() const { return "byte " + std::to_string(m_offset + (m_at - m_plane.data())); }
    [[noreturn]] void fail(const std::string& cause) const { throwDamaged(m_builder.path(), place(), cause); }

    template <class Types> const Types::mapped_type& typeIn(const Types& types, std::int64_t id, const char* of) const {
        const auto found = types.find(id);
        if (found == types.end())
            fail(std::string("the plane describes no ") + of + " with the id " + std::to_string(id));
        return found->second;
    }

    void readMetadata(const Control& control) {
        forEachField(m_plane, 5, [&](std::string_view entry) {
            control.check();
            m_at = entry.data();
            const std::string_view name = fieldOf(fieldOf(entry, 2), 2);
            m_statTypes[integerField(entry, 1)] = {name, isWorthKeeping(name)};
        });
        forEachField(m_plane, 4, [&](std::string_view entry) {
            control.check();
            m_at = entry.data();
            const std::string_view metadata = fieldOf(entry, 2);
            const std::string_view name = fieldOf(metadata, 2);
            const std::string_view shown = fieldOf(metadata, 4);
            EventType type{m_builder.name(shown.empty() ? name : shown),
                           m_isUnknown || isBookkeeping(name) ? Kind::Marker : Kind::Op};
            forEachField(metadata, 5, [&](std::string_view stat) { readStat(stat, type.stats); });
            m_eventTypes[integerField(entry, 1)] = std::move(type);
        });
    }

    void readStat(std::string_view data, Stats& stats) const {
        std::int64_t id = 0;
        std::optional<std::int64_t> reference;
        Value value;
        for (pbf_reader stat(data.data(), data.size()); stat.next();) {
            switch (stat.tag_and_type()) {
            case numberField(1): id = stat.get_int64(); break;
            case numberField(3):
            case numberField(4): value.number = stat.get_int64(); break;
            case bytesField(5): value.text = viewOf(stat); break;
            case numberField(7): reference = stat.get_int64(); break;
            default: stat.skip();
            }
        }
        const auto type = m_statTypes.find(id);
        if (type == m_statTypes.end()) // XLA passes over these too
            return;
        const std::string_view key = type->second.name;
        if (key == "memcpy_details" || key == "memset_details")
            stats.traits |= Events::HasTransferDetails;
        if (key != "correlation_id" && !type->second.isKept)
            return;
        if (reference)
            value.text = typeIn(m_statTypes, *reference, "text").name;
        if (key == "correlation_id") {
            constexpr std::size_t longestNumber = 20;
            stats.ids.correlation = value.number
                                        ? *value.number
                                        : parseNumber<std::int64_t>(value.text.substr(0, longestNumber)).value_or(0);
            stats.traits |= Events::HasCorrelationId;
        } else if (value.number || !value.text.empty()) {
            stats.kept[key] = value;
            stats.traits |= key == "step_num" ? Events::HasStepNumber : 0;
        }
    }

    void readLine(std::string_view line, const std::string& pid, const Control& control) {
        m_at = line.data();
        std::int64_t id = 0;
        Nanos origin = 0;
        std::string_view name;
        std::string_view shown;
        for (pbf_reader field(line.data(), line.size()); field.next();) {
            switch (field.tag_and_type()) {
            case numberField(1): id = field.get_int64(); break;
            case bytesField(2): name = viewOf(field); break;
            case numberField(3): origin = field.get_int64(); break;
            case bytesField(11): shown = viewOf(field); break;
            default: field.skip();
            }
        }
        const std::uint32_t track = m_builder.track(pid, std::to_string(id));
        if (!name.empty() || !shown.empty())
            m_builder.nameTrack(track, shown.empty() ? name : shown);
        forEachField(line, 4, [&](std::string_view event) {
            m_at = event.data();
            if (m_builder.events().events % 65'536 == 0) {
                control.check();
                control.report(static_cast<double>(m_at - m_plane.data()) / static_cast<double>(m_plane.size()));
            }
            readEvent(event, track, origin);
        });
    }

    void readEvent(std::string_view data, std::uint32_t track, Nanos origin) {
        const EventType& type = typeIn(m_eventTypes, integerField(data, 1), "event");
        m_stats = type.stats;
        std::int64_t offset = 0;
        std::int64_t duration = 0;
        for (pbf_reader event(data.data(), data.size()); event.next();) {
            switch (event.tag_and_type()) {
            case numberField(2): offset = event.get_int64(); break;
            case numberField(3): duration = event.get_int64(); break;
            case bytesField(4): readStat(viewOf(event), m_stats); break;
            case numberField(5):
                ++m_builder.events().events;
                ++m_builder.events().uncounted["with a count in the place of a time"];
                return;
            default: event.skip();
            }
        }
        std::string details;
        for (const auto& [key, value] : m_stats.kept)
            details += value.number ? detailNumbers(key, {&value.number, 1}) : detailText(key, value.text);
        m_builder.add(nanosAfter(origin, offset), nanosAfter(origin, offset, duration),
                      {0, 0, type.name, track, m_builder.events().details(details), type.kind}, m_stats.ids,
                      type.kind == Kind::Marker ? Events::Traits{Events::IsInstant} : m_stats.traits,
                      [this] { return place(); });
    }

    std::string_view m_plane;
    std::uint64_t m_offset;
    /// The message that is being read.
    const char* m_at;
    EventBuilder& m_builder;
    /// It is neither a host nor a device.
    bool m_isUnknown = false;
    std::map<std::int64_t, StatType> m_statTypes;
    std::map<std::int64_t, EventType> m_eventTypes;
    Stats m_stats;
};

} // namespace

std::string_view planeName(std::string_view start) try {
    return fieldOf(start, 2);
} catch (const protozero::exception&) {
    return {};
}

void readPlane(std::string_view plane, std::uint64_t offset, std::set<std::string>& pids, EventBuilder& builder,
               const Control& control) {
    PlaneReader(plane, offset, builder).read(pids, control);
}

} // namespace ts::traces
