#pragma once

#include "core/traces/Events.h"
#include "core/traces/TraceFile.h"

#include <set>

namespace ts::traces {

/// Gathers the events of a format that is no Chrome trace. Any text may be given: it is made valid UTF-8.
class EventBuilder {
public:
    EventBuilder(std::string path, std::string_view format);

    const std::string& path() const { return m_path; }
    Events& events() { return m_events; }
    void warn(Problem problem) { m_warnings.push_back(std::move(problem)); }

    std::uint32_t name(std::string_view text);
    std::uint32_t track(std::string_view pid, std::string_view tid, bool isAsync = false);
    /// A thread of the host. Its pid cannot be taken for a GPU's.
    std::uint32_t thread(std::int64_t process, std::int64_t thread, bool isAsync = false);
    /// A queue of a GPU, whose pid is its number.
    std::uint32_t queue(std::int64_t gpu, const std::string& title);
    void nameProcess(std::uint32_t track, std::string_view text);
    void nameTrack(std::uint32_t track, std::string_view text);

    /// The slice's duration is set here. If the times are absent, beyond ±95 years or in the wrong order, the event is
    /// dropped, and `place()` tells the warning where it stands.
    template <class Place>
    void add(std::optional<Nanos> start, std::optional<Nanos> end, Slice slice, Events::Ids ids, Events::Traits traits,
             const Place& place) {
        constexpr Nanos limit = 3'000'000'000'000'000'000;
        ++m_events.events;
        if (!start || !end || *start <= -limit || *end < *start || *end >= limit) {
            if (m_dropped++ == 0)
                m_firstDropped = place();
            return;
        }
        slice.start = *start;
        slice.duration = *end - *start;
        m_events.slices.push_back(slice);
        m_events.ids.push_back(ids);
        m_events.traits.push_back(traits);
    }

    TraceFile finish(const Control& control) &&;

private:
    std::string m_path;
    Events m_events;
    std::vector<Problem> m_warnings;
    std::set<std::int64_t> m_processes;
    std::int64_t m_dropped = 0;
    std::string m_firstDropped;
};

/// A correlation id is unique only within its process. It is 0 if there is none.
inline std::uint64_t correlationKey(std::uint64_t process, std::optional<std::int64_t> id) {
    constexpr unsigned idBits = 40;
    return id > 0 ? process << idBits ^ static_cast<std::uint64_t>(*id) : 0;
}

/// One member of a slice's details.
std::string detailText(std::string_view key, std::string_view text);
/// The same for one number, or a list of several. It is empty if the first is absent.
std::string detailNumbers(std::string_view key, std::span<const std::optional<std::int64_t>> numbers);

} // namespace ts::traces
