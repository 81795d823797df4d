#include "core/traces/EventParser.h"

#include "core/base/SplitMix.h"
#include "core/base/Text.h"

#include <cmath>

namespace ts::traces {
namespace {

using namespace std::string_view_literals;

/// A number stands for itself, in or out of quotes, and other text for its hash.
std::uint64_t idOf(const Token& token) {
    if (const std::optional<std::int64_t> number = token.integer(); number || token.raw.empty())
        return number.value_or(0);
    return std::hash<std::string_view>()(token.raw) | std::uint64_t{1} << 63U;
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
        Token* const place = key == "ph"                   ? &fields.phase
                             : key == "cat"                ? &fields.category
                             : key == "name"               ? &fields.name
                             : key == "pid"                ? &fields.pid
                             : key == "tid"                ? &fields.tid
                             : key == "ts"                 ? &fields.time
                             : key == "dur"                ? &fields.duration
                             : key == "id" || key == "id2" ? &fields.id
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
    } else if (key == "correlation" || key == "correlation id") {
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

std::uint32_t EventParser::track(bool isAsync) {
    m_trackKey.assign(m_fields.pid.text(m_scratch)).push_back(trackSeparator);
    m_trackKey.append(m_fields.tid.text(m_scratch));
    if (isAsync)
        m_trackKey.push_back(trackSeparator);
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
    if (phase != 'X' && "BEbeSFiInCstf"sv.find(phase) == std::string_view::npos) {
        ++m_events.uncounted["of the phase " + fields.phase.text()];
        return;
    }
    const std::optional<Nanos> time = fields.time.nanos();
    if (time && (phase == 'X' || phase == 'i' || phase == 'I') && fields.name.raw == "[memory]")
        return keepAllocation(*time);
    const std::optional<Nanos> duration = fields.duration.type == Token::Type::Null ? 0 : fields.duration.nanos();
    if (!time || duration.value_or(-1) < 0)
        return m_events.badTimes.add(byte);
    switch (phase) {
    case 'X': return keepSlice(*time, *duration, 0);
    case 'B': return keepSlice(*time, 0, Events::IsBegin);
    case 'E': return keepSlice(*time, 0, Events::IsEnd);
    case 'b':
    case 'S': return keepAsync(*time, Events::IsBegin);
    case 'e':
    case 'F': return keepAsync(*time, Events::IsEnd);
    case 'i':
    case 'I':
    case 'n': return keepSlice(*time, 0, Events::IsInstant);
    case 'C': return keepCounts(*time);
    case 's':
    case 'f': return m_events.flows.push_back({linkKey(), *time, track(), phase == 'f'});
    default: return; // a step of a flow, between the ends that matter
    }
}

std::uint64_t EventParser::linkKey() const {
    return splitMix(std::hash<std::string_view>()(m_fields.category.raw), idOf(m_fields.id));
}

void EventParser::keepSlice(Nanos start, Nanos duration, Events::Traits traits) {
    const std::uint32_t number = m_categories(m_fields.category.raw);
    if (number == m_meanings.size())
        m_meanings.push_back(categoryNamed(m_fields.category.raw));
    const Category category = m_meanings[number];
    switch (category.sort) {
    case Category::Sort::Plain: break;
    case Category::Sort::Unknown:
        traits |= Events::HasUnknownCategory;
        m_events.unknownCategories.push_back(name(m_fields.category));
        break;
    case Category::Sort::DeviceTask: traits |= Events::IsDeviceTask; break;
    case Category::Sort::Instant:
        traits |= Events::IsInstant;
        duration = 0;
        break;
    case Category::Sort::Uncounted:
        if ((traits & (Events::IsInstant | Events::IsEnd)) == 0)
            ++m_events.uncounted["of the category " + m_fields.category.text()];
        break;
    }
    m_events.slices.push_back({start, duration, name(m_fields.name), track((traits & Events::IsAsync) != 0),
                               m_details.empty() ? 0 : m_events.details(m_details), category.kind});
    m_events.ids.push_back(m_fields.ids);
    m_events.traits.push_back(traits | m_fields.traits | (number == 0 ? Events::HasNoCategory : 0));
}

void EventParser::keepAsync(Nanos time, Events::Trait half) {
    m_fields.ids.external = linkKey();
    keepSlice(time, 0, half | Events::IsAsync);
}

void EventParser::keepCounts(Nanos time) {
    const std::size_t before = m_events.counts.size();
    forEachArgument([&](std::string_view key, const Token& value) {
        // Some profilers put their numbers in quotes.
        if (const std::optional<double> number = parseNumber<double>(value.raw); number && std::isfinite(*number))
            m_events.counts.push_back({time, *number, track(), name(m_fields.name), name(Token::ofString(key))});
    });
    if (m_events.counts.size() == before)
        ++m_events.uncounted["of the phase C with no number"];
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
