#include "core/traces/TraceFile.h"

#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/text/Unicode.h"
#include "core/traces/Assembly.h"
#include "core/traces/EventArray.h"

namespace ts::traces {
namespace {

/// Reads what surrounds the events.
class FileReader {
public:
    FileReader(const BytesPtr& file, const Control& control, std::size_t pieceSize)
        : m_path(file->path()), m_control(control), m_pieceSize(pieceSize),
          m_window(file, pieceSize * 8 * std::min(threadCount(), 16)) {}

    TraceFile read() {
        m_at = signatureLength(m_window.text());
        try {
            m_isBare = parse([](JsonCursor& cursor) {
                const bool isArray = cursor.upcoming() == '[';
                cursor.expect(isArray ? '[' : '{');
                return isArray;
            });
            m_isBare ? readBareArray() : readObject();
        } catch (const JsonCursor::Fault& fault) {
            if (!m_hasArray)
                refuse(m_result.phases.empty() && !fault.isAtEnd ? "it is no JSON, or is damaged before its events"
                                                                 : "it is truncated or damaged",
                       placeOf(offset()));
            if (fault.isAtEnd)
                m_isTruncated = true;
            else
                warn(offset(), "the text after the events is damaged, and was skipped");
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
    std::uint64_t offset() const { return m_window.offset() + m_at; }
    std::string placeOf(std::uint64_t byte) const {
        return "byte " + std::to_string(byte) + (m_window.gzip() ? " of the unpacked text" : "");
    }
    void warn(std::uint64_t byte, const std::string& cause) {
        m_result.warnings.push_back({m_path, placeOf(byte), cause});
    }
    [[noreturn]] void refuse(const std::string& cause, const std::string& place = {}) const {
        throw NotATrace({m_path, place, "not a trace: " + cause,
                         "give the JSON of export_chrome_trace, jax.profiler or vLLM's layerwise profiler"});
    }

    /// Runs `step` where we stand, again and again until the window shows all that it needs.
    template <class Step> std::invoke_result_t<Step, JsonCursor&> parse(Step step) {
        for (;; m_window.advance(std::exchange(m_at, 0))) {
            m_control.check();
            JsonCursor cursor(m_window.text(), m_at);
            try {
                auto result = step(cursor);
                m_events.repaired.add(m_window.offset() + cursor.firstRepair(),
                                      static_cast<std::int64_t>(cursor.repairs()));
                m_at = cursor.position();
                return result;
            } catch (const JsonCursor::Fault& fault) {
                if (!fault.isAtEnd || m_window.isLast() || m_window.text().size() - m_at > longestValue) {
                    m_at = cursor.position();
                    throw;
                }
            }
        }
    }

    ArrayEnd readEvents() {
        m_hasArray = true;
        m_window.advance(std::exchange(m_at, 0));
        const ArrayEnd end = readEventArray(m_window, m_pieceSize, m_events, m_control.part(0, 0.85));
        const std::string_view rest = trimmed(m_window.text());
        m_isTruncated = end == ArrayEnd::InsideItem || (end == ArrayEnd::BetweenItems && !m_isBare) ||
                        (end == ArrayEnd::LostInDamage && !rest.ends_with('}') && !rest.ends_with(']'));
        return end;
    }

    void readBareArray() {
        if (readEvents() != ArrayEnd::Closed)
            return;
        if (m_events.items == 0 && !trimmed(m_window.text()).empty())
            refuse("text follows its empty array");
        warnOfMoreText();
    }

    /// Such as a second trace that was appended to the file.
    void warnOfMoreText() {
        const std::size_t more = m_window.text().find_first_not_of(std::string_view(" \t\r\n\0", 5), m_at);
        if (m_hasArray && more != std::string_view::npos)
            warn(m_window.offset() + more, "more text follows the end of the trace, and was skipped");
    }

    void readObject() {
        Phase lone;
        bool isClosed = true;
        for (bool more = parse([](JsonCursor& cursor) { return cursor.upcoming() != '}'; }); more;) {
            const std::string key = parse([](JsonCursor& cursor) { return Token::ofString(cursor.key()).text(); });
            if (key == "traceEvents" && !m_hasArray &&
                parse([](JsonCursor& cursor) { return cursor.upcoming() == '[' && cursor.take('['); })) {
                const ArrayEnd end = readEvents();
                isClosed = end == ArrayEnd::Closed;
                more = end == ArrayEnd::AtMemberOutside ||
                       (end == ArrayEnd::Closed && parse([](JsonCursor& cursor) { return cursor.goesOn('}'); }));
            } else {
                more = parse([&](JsonCursor& cursor) { return readMember(cursor, key, lone); });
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
        // The checksum comes last.
        while (m_window.gzip() && !m_window.isLast()) {
            m_control.check();
            m_window.advance(m_window.text().size());
        }
        const std::uint64_t end = m_window.offset() + m_window.text().size();
        const std::string trouble = m_window.gzip() ? m_window.gzip()->trouble() : "";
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
    TextWindow m_window;
    std::size_t m_at = 0;
    bool m_hasArray = false;
    bool m_isBare = false;
    bool m_isTruncated = false;
    Events m_events;
    TraceFile m_result;
};

} // namespace

TraceFile readTraceFile(const BytesPtr& file, const Control& control, std::size_t pieceSize) {
    return FileReader(file, control, pieceSize).read();
}

} // namespace ts::traces
