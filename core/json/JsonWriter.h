#pragma once

#include "core/base/Error.h"
#include "core/json/Json.h"
#include "core/tables/Table.h"

namespace ts {

/// Builds strict JSON. Numbers round-trip, non-finite ones are the strings "nan", "inf" and "-inf", and an empty Cell
/// is null.
class JsonWriter {
public:
    explicit JsonWriter(std::size_t expectedSize = 1024) { m_text.reserve(expectedSize); }

    /// Puts each member and item on a line of its own, for a file that people keep under version control.
    void indent() { m_indents = true; }

    /// Writes NaN and Infinity as numbers, as Python's `json` reads them. That is no longer strict JSON.
    void allowNonFinite(bool allows) { m_allowsNonFinite = allows; }

    JsonWriter& key(std::string_view name);
    void value(const Cell& cell);
    void boolean(bool truth);
    void write(const Json& json);
    /// A value that another writer has built.
    void embed(const JsonWriter& built);
    void field(std::string_view name, const Cell& cell) { key(name).value(cell); }

    template <class Fill> void object(Fill fill) { enclose('{', '}', fill); }

    /// The object, or null.
    template <class Fill> void objectIf(bool exists, Fill fill) { exists ? object(fill) : value({}); }

    /// An array with one call of `write` for each item.
    template <class Items, class Write> void array(const Items& items, Write write) {
        enclose('[', ']', [&] {
            for (const auto& item : items)
                write(item);
        });
    }

    template <class Items> void array(const Items& items) {
        array(items, [this](const auto& item) { value(item); });
    }

    template <class Items> void array(const std::optional<Items>& items) {
        if (items)
            array(*items);
        else
            value({});
    }

    /// The "warnings" field that every command's output has.
    void warnings(const std::vector<Problem>& problems);

    /// Hands over and forgets the text so far, once there is much of it.
    void drainIfLong(const std::function<void(std::string_view)>& write) {
        if (m_text.size() > 1 << 16) {
            write(m_text);
            m_text.clear();
        }
    }
    /// The text, ended by a newline.
    std::string finish() { return std::move(m_text.append("\n")); }

private:
    template <class Fill> void enclose(char open, char close, Fill fill) {
        separate();
        m_text.push_back(open);
        m_needsComma = false;
        ++m_depth;
        fill();
        --m_depth;
        if (m_indents && m_needsComma)
            breakLine();
        m_text.push_back(close);
        m_needsComma = true;
    }
    void breakLine() { m_text.append("\n").append(4 * m_depth, ' '); }

    void separate();
    void quote(std::string_view text);

    std::string m_text;
    bool m_needsComma = false;
    bool m_indents = false;
    bool m_allowsNonFinite = false;
    std::size_t m_depth = 0;
};

} // namespace ts
