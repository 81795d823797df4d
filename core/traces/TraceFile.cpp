#include "core/traces/TraceFile.h"

#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/traces/Assembly.h"
#include "core/traces/Database.h"
#include "core/traces/EventArray.h"
#include "core/traces/Readers.h"

#include <algorithm>

namespace ts::traces {
namespace {

/// Runs the reader of a file whose format is beyond doubt.
template <class Read> TraceFile readKnown(Read read) try { return read(); } catch (const UnreadTrace&) {
    throw;
} catch (const Error& error) {
    throw UnreadTrace(error.problem());
}

void refuseUnreadKinds(const Bytes& file) {
    constexpr std::string_view nsightMagic = "NVIDIA Tegra Profiler Report";
    const std::string& path = file.path();
    if (path.ends_with(".nsys-rep") || path.ends_with(".qdrep") || file.head(nsightMagic.size()) == nsightMagic)
        throw UnreadTrace({.file = path,
                           .cause = "this is a report of Nsight Systems, which only Nsight can read",
                           .remedy = "run 'nsys export --type sqlite' on it, and open the .sqlite file"});
    if ((path.ends_with(".sqlite.gz") || path.ends_with(".xplane.pb.gz")) && Gzip::isAtStartOf(file))
        throw UnreadTrace({.file = path, .cause = "only JSON traces are read compressed", .remedy = "unpack it"});
}

/// Reads what surrounds the events.
class FileReader {
public:
    FileReader(const BytesPtr& file, const Control& control, std::size_t pieceSize)
        : m_path(file->path()), m_control(control), m_pieceSize(pieceSize),
          m_stream(file, pieceSize * 8 * std::min(threadCount(), 16), m_events.repaired, control) {}

    TraceFile read() {
        try {
            m_isBare = m_stream.parse([](JsonCursor& cursor) {
                const bool isArray = cursor.upcoming() == '[';
                cursor.expect(isArray ? '[' : '{');
                return isArray;
            });
            if (!m_isBare && m_stream.parse([](JsonCursor cursor) {
                    return cursor.upcoming() == '"' && cursor.string().raw == rocprofKey;
                }))
                return readKnown([this] { return readRocprof(m_stream, m_path, m_control); });
            m_isBare ? readBareArray() : readObject();
        } catch (const JsonCursor::Fault& fault) {
            if (!m_hasArray)
                refuse(m_result.phases.empty() && !fault.isAtEnd ? "it is no JSON, or is damaged before its events"
                                                                 : "it is truncated or damaged",
                       m_stream.placeOf(m_stream.offset()));
            if (fault.isAtEnd)
                m_isTruncated = true;
            else
                warn(m_stream.offset(), "the text after the events is damaged, and was skipped");
        }
        if (!m_hasArray && m_result.phases.empty())
            refuse("it has no traceEvents, and is no layerwise profile of vLLM");
        if (m_hasArray && m_events.events == 0 && (m_events.items > 0 || (m_isBare && m_isTruncated)))
            refuse("none of its items is an event with a \"ph\"");
        warnOfDamage();
        if (m_hasArray) {
            m_result.phases.clear();
            m_result.trace = assemble(std::move(m_events), m_path, m_result.warnings, m_control.part(0.85, 1));
        }
        return std::move(m_result);
    }

private:
    void warn(std::uint64_t byte, const std::string& cause) {
        m_result.warnings.push_back({m_path, m_stream.placeOf(byte), cause});
    }
    [[noreturn]] void refuse(const std::string& cause, const std::string& place = {}) const {
        throw NotATrace({m_path, place, "not a trace: " + cause,
                         "give the JSON of export_chrome_trace, jax.profiler, rocprofv3 or vLLM's layerwise profiler, "
                         "an .xplane.pb, or the SQLite export of Nsight Systems"});
    }

    ArrayEnd readEvents() {
        m_hasArray = true;
        const ArrayEnd end = readEventArray(m_stream.handOver(), m_pieceSize, m_events, m_control.part(0, 0.85));
        const std::string_view rest = trimmed(m_stream.window().text());
        m_isTruncated = end == ArrayEnd::InsideItem || (end == ArrayEnd::BetweenItems && !m_isBare) ||
                        (end == ArrayEnd::LostInDamage && !rest.ends_with('}') && !rest.ends_with(']'));
        return end;
    }

    void readBareArray() {
        if (readEvents() != ArrayEnd::Closed)
            return;
        if (m_events.items == 0 && !trimmed(m_stream.window().text()).empty())
            refuse("text follows its empty array");
        warnOfMoreText();
    }

    /// Such as a second trace that was appended to the file.
    void warnOfMoreText() {
        if (const std::optional<std::uint64_t> more = m_stream.moreText(); m_hasArray && more)
            warn(*more, "more text follows the end of the trace, and was skipped");
    }

    void readObject() {
        Phase lone;
        bool isClosed = true;
        for (bool more = m_stream.parse([](JsonCursor& cursor) { return cursor.upcoming() != '}'; }); more;) {
            const std::string key = m_stream.key();
            if (key == "traceEvents" && !m_hasArray &&
                m_stream.parse([](JsonCursor& cursor) { return cursor.upcoming() == '[' && cursor.take('['); })) {
                const ArrayEnd end = readEvents();
                isClosed = end == ArrayEnd::Closed;
                more = end == ArrayEnd::AtMemberOutside || (end == ArrayEnd::Closed && m_stream.goesOn('}'));
            } else {
                more = m_stream.parse([&](JsonCursor& cursor) { return readMember(cursor, key, lone); });
            }
        }
        if (isClosed)
            warnOfMoreText();
        if (lone.isWhole())
            m_result.phases = {std::move(lone)};
    }

    /// It may be run again on more text, so it takes what follows the value before it adds to a list.
    bool readMember(JsonCursor& cursor, const std::string& key, Phase& lone) {
        Phase phase{.name = key};
        if (key == "distributedInfo" && cursor.peek() == '{')
            cursor.members([&](std::string_view inner) {
                if (const Token value = cursor.value(); inner == "rank" && !cursor.isAtEnd())
                    m_result.rank = value.integer();
            });
        else if (cursor.peek() == '{')
            cursor.members([&](std::string_view inner) { phase.readMember(cursor, inner); });
        else
            lone.readMember(cursor, key);
        const bool more = cursor.goesOn('}');
        if (phase.isWhole())
            m_result.phases.push_back(std::move(phase));
        return more;
    }

    void warnOfDamage() {
        if (const Tally& tally = m_events.repaired; tally.count > 0)
            warn(tally.first, "repaired " + counted(tally.count, "fault") + " in the JSON, the first here");
        if (const Tally& tally = m_events.skipped; tally.count > 0)
            warn(tally.first, "skipped " + counted(tally.count, "damaged event") + ", the first here");
        if (const Tally& tally = m_events.badTimes; tally.count > 0)
            warn(tally.first,
                 "dropped " + counted(tally.count, "event") + " with no usable ts or a negative dur, the first here");
        const std::string trouble = m_stream.drain();
        const std::uint64_t end = m_stream.window().offset() + m_stream.window().text().size();
        if (m_isTruncated)
            warn(end, "the trace is truncated" + (trouble.empty() ? "" : " (" + trouble + ")") +
                          "; every whole event before the cut was read");
        else if (!trouble.empty())
            warn(end, trouble);
        if (m_hasArray && m_events.events == 0)
            m_result.warnings.push_back({.file = m_path, .cause = "it has no events"});
    }

    std::string m_path;
    const Control& m_control;
    std::size_t m_pieceSize;
    Events m_events;
    JsonStream m_stream;
    bool m_hasArray = false;
    bool m_isBare = false;
    bool m_isTruncated = false;
    TraceFile m_result;
};

} // namespace

TraceFile readTraceFile(const BytesPtr& file, const Control& control, std::size_t pieceSize) {
    if (Database::isAtStartOf(*file))
        return readKnown([&] { return readNsightExport(*file, control); });
    refuseUnreadKinds(*file);
    if (isXPlane(*file))
        return readKnown([&] { return readXPlane(*file, control); });
    return FileReader(file, control, pieceSize).read();
}

} // namespace ts::traces
