#include "core/traces/EventParser.h"

#include "core/base/SplitMix.h"
#include "core/base/Text.h"

#include <algorithm>

namespace ts::traces {
namespace {

using namespace std::string_view_literals;

Kind kindOfCategory(const std::string& category) {
    const auto isAmong = [&](std::string_view list) { return std::ranges::count(split(list, " "), category) > 0; };
    if (category == "kernel")
        return Kind::Kernel;
    if (isAmong("gpu_memcpy gpu_memset memcpy memset"))
        return Kind::Transfer;
    if (isAmong("trace gpu_user_annotation cuda_sync overhead cuda_profiler_range"))
        return Kind::Marker;
    if (category == "python_function")
        return Kind::Python;
    if (category == "runtime" || category.ends_with("_runtime") || category.ends_with("_driver"))
        return Kind::Runtime;
    return category == "user_annotation" ? Kind::Annotation : Kind::Op;
}

/// A number stands for itself, in or out of quotes, and other text for its hash.
std::uint64_t idOf(const Token& token) {
    if (const std::optional<std::int64_t> number = token.integer(); number || token.raw.empty())
        return number.value_or(0);
    return std::hash<std::string_view>()(token.raw) | std::uint64_t{1} << 63U;
}

/// The arguments that people look at and that repeat. Those that differ for each event would cost more than the slice.
bool isWorthKeeping(std::string_view key) {
    constexpr std::array kept{"Input type"sv,
                              "Input Dims"sv,
                              "Input dims"sv,
                              "Concrete Inputs"sv,
                              "grid"sv,
                              "block"sv,
                              "bytes"sv,
                              "registers per thread"sv,
                              "shared memory"sv,
                              "est. achieved occupancy %"sv,
                              "Collective name"sv,
                              "In msg nelems"sv,
                              "Group size"sv,
                              "dtype"sv,
                              "hlo_op"sv,
                              "hlo_module"sv,
                              "kernel_details"sv,
                              "step_num"sv};
    return std::ranges::find(kept, key) != kept.end();
}

} // namespace

bool EventParser::parse(JsonCursor& cursor, bool nameHasQuotes) {
    Fields& fields = m_fields = {};
    m_details.clear();
    cursor.members([&](std::string_view key) {
        if (key == "args" && cursor.peek() == '{') {
            fields.arguments = cursor;
            return cursor.members([&](std::string_view argument) { parseArgument(cursor, argument); });
        }
        const Token value = nameHasQuotes && key == "name" ? cursor.stringBeforePid() : cursor.value();
        Token* const place = key == "ph"     ? &fields.phase
                             : key == "cat"  ? &fields.category
                             : key == "name" ? &fields.name
                             : key == "pid"  ? &fields.pid
                             : key == "tid"  ? &fields.tid
                             : key == "ts"   ? &fields.time
                             : key == "dur"  ? &fields.duration
                             : key == "id"   ? &fields.id
                                             : nullptr;
        if (place)
            *place = value;
    });
    return fields.phase.type != Token::Type::Null;
}

void EventParser::parseArgument(JsonCursor& cursor, std::string_view key) {
    const Token value = cursor.value();
    if (key == "External id" || key == "external id") {
        m_fields.ids.external = idOf(value);
    } else if (key == "correlation") {
        m_fields.ids.correlation = idOf(value);
    } else if (key == "correlation_id") {
        m_fields.ids.correlation = m_fields.ids.correlation != 0 ? m_fields.ids.correlation : idOf(value);
        m_fields.traits |= Events::HasCorrelationId;
    } else if (key == "memcpy_details" || key == "memset_details") {
        m_fields.traits |= Events::HasTransferDetails;
    } else if (value.type != Token::Type::Null && isWorthKeeping(key)) {
        const char* const end = value.raw.end() + (value.type == Token::Type::String ? 1 : 0);
        m_details.append(key.data() - 1, end).push_back(',');
        m_fields.traits |= key == "step_num" ? Events::HasStepNumber : 0;
    }
}

template <class Visit> void EventParser::forEachArgument(Visit visit) {
    if (std::optional<JsonCursor>& cursor = m_fields.arguments)
        cursor->members([&](std::string_view key) { visit(key, cursor->value()); });
}

std::uint32_t EventParser::track() {
    m_trackKey.assign(m_fields.pid.text(m_scratch)).push_back(trackSeparator);
    m_trackKey.append(m_fields.tid.text(m_scratch));
    if (m_trackKey != m_events.tracks[m_lastTrack])
        m_lastTrack = m_events.tracks(m_trackKey);
    return m_lastTrack;
}

void EventParser::keep(std::uint64_t byte) {
    const Fields& fields = m_fields;
    ++m_events.events;
    const char phase = fields.phase.raw.size() == 1 ? fields.phase.raw[0] : '\0';
    if (phase == 'M') {
        if (const bool isOfProcess = fields.name.raw == "process_name"; isOfProcess || fields.name.raw == "thread_name")
            forEachArgument([&](std::string_view key, const Token& value) {
                if (key == "name")
                    m_events.namings.push_back({track(), name(value), isOfProcess});
            });
        return;
    }
    const std::optional<Nanos> time = fields.time.nanos();
    const std::optional<Nanos> duration = fields.duration.type == Token::Type::Null ? 0 : fields.duration.nanos();
    if (!time || duration.value_or(-1) < 0)
        return m_events.badTimes.add(byte);
    switch (phase) {
    case 'X': return keepSlice(*time, *duration, 0);
    case 'B': return keepSlice(*time, 0, Events::IsBegin);
    case 'E': return keepSlice(*time, 0, Events::IsEnd);
    case 'i':
    case 'I': return fields.name.raw == "[memory]" ? keepAllocation(*time) : keepSlice(*time, 0, Events::IsInstant);
    case 'C':
        return forEachArgument([&](std::string_view key, const Token& value) {
            if (const std::optional<double> number = value.number())
                m_events.counts.push_back({*time, *number, track(), name(fields.name), name(Token::ofString(key))});
        });
    case 's':
    case 'f':
        return m_events.flows.push_back({splitMix(std::hash<std::string_view>()(fields.category.raw), idOf(fields.id)),
                                         *time, track(), phase == 'f'});
    default: return;
    }
}

void EventParser::keepSlice(Nanos start, Nanos duration, std::uint8_t traits) {
    const std::uint32_t category = m_categories(m_fields.category.raw);
    if (category == m_categoryKinds.size())
        m_categoryKinds.push_back(kindOfCategory(lowerCase(m_fields.category.raw)));
    m_events.slices.push_back({start, duration, name(m_fields.name), track(),
                               m_details.empty() ? 0 : m_events.details(m_details), m_categoryKinds[category]});
    m_events.ids.push_back(m_fields.ids);
    m_events.traits.push_back(traits | m_fields.traits | (category == 0 ? Events::HasNoCategory : 0));
}

void EventParser::keepAllocation(Nanos time) {
    Events::Allocation& sample = m_events.allocations.emplace_back(Events::Allocation{time});
    forEachArgument([&](std::string_view key, const Token& value) {
        if (key == "Device Type")
            sample.deviceType = value.integer().value_or(0);
        else if (key == "Device Id")
            sample.deviceId = value.integer().value_or(0);
        else if (key == "Bytes")
            sample.bytes = value.number().value_or(0);
        else if (key == "Total Allocated")
            sample.allocated = value.number();
        else if (key == "Total Reserved")
            sample.reserved = value.number();
    });
}

} // namespace ts::traces
