#include "core/traces/EventBuilder.h"

#include "core/base/Text.h"
#include "core/json/JsonWriter.h"
#include "core/text/Unicode.h"
#include "core/traces/Assembly.h"

namespace ts::traces {
namespace {

/// Of a track's name or a detail. Many tracks or events may refer to one text, and each gets a copy.
constexpr std::size_t longestTitle = 256;

} // namespace

EventBuilder::EventBuilder(std::string path, std::string_view format) : m_path(std::move(path)) {
    m_events.format = format;
}

std::uint32_t EventBuilder::name(std::string_view text) {
    return m_events.names(mendedUtf8(text));
}

std::uint32_t EventBuilder::track(std::string_view pid, std::string_view tid, bool isAsync) {
    return m_events.tracks(mendedUtf8(pid) + trackSeparator + mendedUtf8(tid) +
                           std::string(isAsync ? 1 : 0, trackSeparator));
}

std::uint32_t EventBuilder::thread(std::int64_t process, std::int64_t thread, bool isAsync) {
    const std::uint32_t number = track("host " + std::to_string(process), std::to_string(thread), isAsync);
    if (m_processes.insert(process).second)
        nameProcess(number, "Process " + std::to_string(process));
    return number;
}

std::uint32_t EventBuilder::queue(std::int64_t gpu, const std::string& title) {
    const std::uint32_t number = track(std::to_string(gpu), title);
    nameProcess(number, "GPU " + std::to_string(gpu));
    nameTrack(number, title);
    return number;
}

void EventBuilder::nameProcess(std::uint32_t track, std::string_view text) {
    m_events.namings.push_back({track, name(text.substr(0, longestTitle)), true});
}

void EventBuilder::nameTrack(std::uint32_t track, std::string_view text) {
    m_events.namings.push_back({track, name(text.substr(0, longestTitle)), false});
}

TraceFile EventBuilder::finish(const Control& control) && {
    if (m_dropped > 0)
        warn({m_path, m_firstDropped,
              "dropped " + counted(m_dropped, "event") + " with no usable start or end, the first here"});
    if (m_events.events == 0)
        warn({.file = m_path, .cause = "it has no events"});
    TraceFile file{.warnings = std::move(m_warnings)};
    file.trace = assemble(std::move(m_events), m_path, file.warnings, control);
    return file;
}

std::string detailText(std::string_view key, std::string_view text) {
    JsonWriter json(longestTitle);
    json.field(key, mendedUtf8(text.substr(0, longestTitle)));
    std::string member = json.finish();
    member.back() = ',';
    return member;
}

std::string detailNumbers(std::string_view key, std::span<const std::optional<std::int64_t>> numbers) {
    if (!numbers.front())
        return {};
    std::vector<std::string> parts;
    for (const std::optional<std::int64_t>& number : numbers)
        parts.push_back(std::to_string(number.value_or(1)));
    return '"' + std::string(key) + "\": " + (parts.size() == 1 ? parts.front() : "[" + join(parts, ", ") + "]") + ",";
}

} // namespace ts::traces
