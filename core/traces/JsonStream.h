#pragma once

#include "core/base/Control.h"
#include "core/json/JsonCursor.h"
#include "core/traces/Events.h"
#include "core/traces/TextWindow.h"

#include <utility>

namespace ts::traces {

/// No event or other single value may be longer.
inline constexpr std::size_t longestValue = 256 << 20;

/// Reads the JSON of a plain or gzip file forwards, holding little more than the value at hand. Damage is thrown as a
/// JsonCursor::Fault.
class JsonStream {
public:
    /// The faults that are mended in passing are added to `repaired`.
    JsonStream(const BytesPtr& file, std::size_t blockSize, Tally& repaired, const Control& control);

    std::uint64_t offset() const { return m_window.offset() + m_at; }
    std::string placeOf(std::uint64_t byte) const;
    const TextWindow& window() const { return m_window; }
    /// The window, moved to start where we stand, for another reader to go on with.
    TextWindow& handOver();

    /// Runs `step` where we stand, again and again until the window shows all that it needs.
    template <class Step> std::invoke_result_t<Step, JsonCursor&> parse(Step step) {
        for (;; handOver()) {
            m_control.check();
            JsonCursor cursor(m_window.text(), m_at);
            try {
                auto result = step(cursor);
                m_repaired.add(m_window.offset() + cursor.firstRepair(), static_cast<std::int64_t>(cursor.repairs()));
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

    std::string key();
    /// Calls `visit(key)` for each member of an object. It must take the value.
    template <class Visit> void members(Visit visit) {
        for (bool more = opens('{', '}'); more; more = goesOn('}'))
            visit(key());
    }
    /// Calls `visit()` for each item of an array. It must take the item.
    template <class Visit> void items(Visit visit) {
        for (bool more = opens('[', ']'); more; more = goesOn(']'))
            visit();
    }
    bool goesOn(char close);
    /// Passes over a value. Its outer `levels` need not fit in memory.
    void skip(int levels = 3);

    /// The byte of any text that the window shows after where we stand.
    std::optional<std::uint64_t> moreText() const;
    /// Reads a gzip file to its checksum, and tells why it cannot be trusted. It is empty if the file is sound.
    std::string drain();

private:
    /// Takes the opening bracket, and tells whether an item comes.
    bool opens(char open, char close);

    TextWindow m_window;
    std::size_t m_at;
    Tally& m_repaired;
    const Control& m_control;
};

} // namespace ts::traces
