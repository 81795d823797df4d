#pragma once

#include "core/json/JsonCursor.h"
#include "core/traces/Categories.h"
#include "core/traces/Events.h"
#include "core/traces/Trace.h"

namespace ts::traces {

/// Turns the text of one event at a time into Events.
class EventParser {
public:
    explicit EventParser(Events& events) : m_events(events) {}

    /// Reads the object at the cursor, or throws its Fault. It returns whether that is an event.
    bool parse(JsonCursor& cursor, bool nameHasQuotes);
    /// Adds the event that was just parsed, whose text must still be there.
    void keep(std::uint64_t byte);

private:
    struct Fields {
        Token phase, category, name, pid, tid, time, duration, id;
        std::optional<JsonCursor> arguments;
        Events::Ids ids;
        Events::Traits traits = 0;
    };

    void parseArgument(JsonCursor& cursor, std::string_view key);
    template <class Visit> void forEachArgument(Visit visit);
    std::uint32_t track(bool isAsync = false);
    std::uint32_t name(const Token& token) { return m_events.names(token.text(m_scratch)); }
    void keepSlice(Nanos start, Nanos duration, Events::Traits traits);
    void keepAsync(Nanos time, Events::Trait half);
    void keepAllocation(Nanos time);
    void keepCounts(Nanos time);
    /// Of the category and the id, which tie a flow or an async slice together.
    std::uint64_t linkKey() const;

    Events& m_events;
    Fields m_fields;
    std::string m_details;
    std::string m_scratch;
    std::string m_trackKey;
    std::uint32_t m_lastTrack = 0;
    Interner m_categories;
    std::vector<Category> m_meanings{Category()};
};

} // namespace ts::traces
