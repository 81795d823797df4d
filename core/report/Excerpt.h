#pragma once

#include "core/tables/Table.h"

namespace ts {

/// As much of a table as a document shows, as text for people.
struct Excerpt {
    struct Entry {
        std::string text;
        Tone tone = Tone::Plain;
    };

    /// It has the brief columns that hold anything but zeros. Of more rows than `mostRows`, it has the first ones and
    /// those that are marked bad.
    Excerpt(const Table& table, std::size_t firstRows, std::size_t mostRows);
    /// A table that is folded by module is short already, unless its names have no modules.
    static Excerpt ofFolded(const Table& table) { return {table, 200, 400}; }

    std::vector<std::string> titles;
    std::vector<bool> isNumeric;
    std::vector<std::vector<Entry>> rows;
    /// Says what is left out; empty if nothing is.
    std::string footnote;
};

} // namespace ts
