#pragma once

#include "core/logs/RawRun.h"

namespace ts::logs {

/// A batch of rows of keys and values, from JSON or CSV. Batches can be filled side by side.
class KeyedRows {
public:
    using KeyId = std::uint32_t;
    enum class Role { Metric, Step, Epoch, Time, Mode };

    KeyId keyOf(std::string_view text);
    /// The same, but quick if the last row had this key at the same position.
    KeyId keyAt(std::size_t position, std::string_view text);
    Role roleOf(KeyId key) const { return m_keys[key].role; }

    void addNumber(KeyId id, double value);
    /// Text that is no number, which matters only as a date or a mode.
    void addText(KeyId id, std::string_view text);
    void endRow();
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
    };
    struct Row {
        Stamp stamp;
        /// Past its last value.
        std::uint32_t end = 0;
        /// An index in m_prefixes.
        std::uint32_t prefix = 0;
        std::uint8_t traits = 0;
    };

    static constexpr int noRank = 99;

    std::vector<Key> m_keys;
    std::map<std::string, KeyId, std::less<>> m_ids;
    std::vector<KeyId> m_lastKeys;
    std::vector<std::string> m_prefixes{"", "val/"};
    std::vector<Row> m_rows;
    std::vector<std::pair<KeyId, double>> m_values;
    Row m_row;
    int m_stepRank = noRank;
    int m_timeRank = noRank;
};

/// Adds batches to a run in order, with the rules that look back at earlier rows.
class RowAdder {
public:
    void add(const KeyedRows& batch, RawRun& run);

private:
    std::optional<Stamp> m_lastTraining;
    bool m_sawLr = false;
};

} // namespace ts::logs
