#pragma once

#include "core/logs/RawRun.h"

#include <set>

namespace ts::logs {

/// A batch of rows of keys and values, from JSON or CSV. Batches can be filled side by side.
class KeyedRows {
public:
    using KeyId = std::uint32_t;
    /// A row with a Tag and a Value is one point of the series that the tag names.
    enum class Role { Metric, Step, Epoch, Time, Mode, Rank, Tag, Value };

    static Role roleOfName(std::string_view name) { return keyFor(name).role; }

    KeyId keyOf(std::string_view text);
    /// The same, but quick if the last row had this key at the same position.
    KeyId keyAt(std::size_t position, std::string_view text);
    /// The keys that keyAt() gave last, by position.
    const std::vector<KeyId>& lastKeys() const { return m_lastKeys; }
    Role roleOf(KeyId key) const { return m_keys[key].role; }

    void addNumber(KeyId id, double value);
    /// Text that is no number: a date, a mode, a tag, the mark of a blank, or a note.
    void addText(KeyId id, std::string_view text);
    void addBlank(KeyId id);
    /// Something that is neither a number nor a blank, which gets a warning if the key has numbers elsewhere.
    void addUnread(KeyId id, bool isSurelyMeant) { m_unread.push_back({id, isSurelyMeant}); }
    void endRow(Index line);
    bool hasPlaces() const;
    /// Forgets the rows and keeps the keys.
    void clear();

private:
    friend class RowAdder;

    /// What OpenMMLab's validation rows are told by.
    enum Trait : std::uint8_t { HasIter = 1, HasStep = 2, HasDataTime = 4, HasLr = 8, IsModeVal = 16 };

    struct Key {
        std::string written;
        std::string name;
        Role role = Role::Metric;
        /// Among the keys of its role; the lowest wins.
        int rank = 0;
        std::uint8_t traits = 0;
        bool hasNumber = false;
    };
    struct Row {
        Stamp stamp;
        /// Past its last value.
        std::uint32_t end = 0;
        /// An index in m_prefixes.
        std::uint32_t prefix = 0;
        std::uint32_t writer = 0;
        std::uint8_t traits = 0;
    };
    struct Unread {
        KeyId key = 0;
        /// As a number.
        bool isSurelyMeant = false;
        bool hasPlace = false;
        Index line = 0;
    };

    static constexpr int noRank = 99;

    static Key keyFor(std::string_view text);
    void nameValueByTag();

    std::vector<Key> m_keys;
    std::map<std::string, KeyId, std::less<>> m_ids;
    std::vector<KeyId> m_lastKeys;
    std::vector<std::string> m_prefixes{"", "val/"};
    std::vector<Row> m_rows;
    std::vector<std::pair<KeyId, double>> m_values;
    std::vector<Unread> m_unread;
    /// Those of the rows that have ended.
    std::size_t m_placedUnread = 0;
    Row m_row;
    std::string m_tag;
    int m_stepRank = noRank;
    int m_timeRank = noRank;
};

/// Adds batches to a run in order, with the rules that look back at earlier rows.
class RowAdder {
public:
    /// The batch's line 0 is the file's `firstLine`.
    void add(const KeyedRows& batch, Index firstLine, RawRun& run);
    /// Warns of the text that stood among numbers. `unit` is what the lines count.
    void finish(RawRun& run, const std::string& unit = "line") const;

private:
    struct Text {
        std::string file;
        Index firstLine = 0;
        Index count = 0;
        bool isSurelyMeant = false;
    };

    void countUnread(const KeyedRows& batch, Index firstLine, const RawRun& run);

    /// By key, and by whether the row has a step or an epoch.
    std::map<std::pair<std::string, bool>, Text> m_texts;
    std::set<std::string> m_numericKeys;
    bool m_sawPlace = false;
    std::optional<Stamp> m_lastTraining;
    bool m_sawLr = false;
};

} // namespace ts::logs
