#pragma once

#include "core/logs/KeyedRows.h"

#include <span>

namespace ts::logs {

/// A line of JSON that holds only numbers. Most lines of a log differ from an earlier one in nothing else, and are
/// read in half the time by its pattern.
class RowPattern {
public:
    /// Of a line that has been parsed, and must outlive it. `keys` are those of its values. Nothing if one of those is
    /// no plain number.
    static std::optional<RowPattern> of(std::string_view json, std::span<const KeyedRows::KeyId> keys);

    /// Adds the numbers of a line that has this pattern, or returns false and adds nothing.
    bool read(std::string_view json, KeyedRows& rows);

private:
    struct Field {
        /// From the number before.
        std::string_view lead;
        KeyedRows::KeyId key = 0;
        double value = 0;
    };

    std::vector<Field> m_fields;
    std::string_view m_end;
};

} // namespace ts::logs
