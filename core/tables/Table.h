#pragma once

#include "core/base/Control.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ts {

/// An integer of up to 64 bits and a sign, which is shown in full.
struct Whole {
    long double value = 0;
};

/// What a cell's colour says. Each output has its own colours for these.
enum class Tone { Plain, Good, Bad, Doubtful };

struct Cell {
    /// Nothing, text, an integer or a real number.
    std::variant<std::monostate, std::string, Whole, double> value;
    Tone tone = Tone::Plain;

    Cell() = default;
    Cell(std::string text) : value(std::move(text)) {}
    Cell(std::string_view text) : value(std::string(text)) {}
    Cell(Whole whole) : value(whole) {}
    Cell(std::int64_t count) : value(Whole{static_cast<long double>(count)}) {}
    Cell(double real) : value(real) {}
    template <class T> Cell(const std::optional<T>& maybe) : Cell(maybe ? Cell(*maybe) : Cell()) {}

    Cell toned(Tone newTone) && {
        tone = newTone;
        return std::move(*this);
    }
    bool isEmpty() const { return std::holds_alternative<std::monostate>(value); }
    std::optional<double> number() const;
};

/// How a column's values are aligned, and how many digits people see.
enum class Look {
    Text,
    Count,
    Error,  ///< 1.23e-04
    Value,  ///< six significant digits
    Ratio,  ///< seven decimals, for values near 1
    Level,  ///< one decimal, for decibels and percentages
    Micros, ///< microseconds, shown in a unit that suits them
    SignedMicros,
    Bytes,
    Percent, ///< a fraction, shown in per cent
};

/// A column is described once, for the terminal, the window and every export.
struct Column {
    /// Its heading in CSV and xlsx; the JSON key, where there is one.
    std::string key;
    std::string title;
    std::string help;
    Look look = Look::Text;
    std::function<Cell(std::size_t row)> cell;
    /// Shown in the terminal, and in the window until the user chooses otherwise.
    bool brief = false;
    /// A low number is the bad one, as with cosine; NaN sorts beside the bad ones.
    bool lowIsWorse = false;
    /// What to sort by, if not the cell.
    std::function<std::optional<double>(std::size_t row)> sortKey;
    /// What the window shows, if not the cell, and about the longest such text.
    std::function<std::string(std::size_t row)> caption;
    std::string typicalText;
    /// Many tables have no value in it at all, and then the window hides it.
    bool mayBeUnused = false;
};

/// A view of rows that live elsewhere and must outlive it.
struct Table {
    std::string name;
    std::vector<Column> columns;
    /// The rows to write, in order.
    std::vector<std::size_t> rows;
    std::size_t frozenColumns = 0;
    /// Set if the rows are 0 to some count, and form a tree in which each parent precedes its children.
    std::function<std::optional<std::size_t>(std::size_t row)> parentOf;
    /// If set, it keeps the rows alive.
    std::shared_ptr<const void> owner;
};

/// 0 to count - 1.
std::vector<std::size_t> allRows(std::size_t count);

/// A short text for people: a dash for nothing, grouped counts, rounded numbers, and no control characters.
std::string displayText(const Cell& cell, Look look);
/// A number with `digits` significant digits, or "NaN", "+Inf" or "-Inf".
std::string shortText(double value, int digits = 4);
/// With exactly `digits` significant digits, so that the numbers of a column look alike; a dash for nothing.
std::string evenText(std::optional<double> value, int digits);
/// A fraction in per cent, to three digits: "37.1%".
std::string percentText(double fraction);
/// The text from which the value is recovered; empty for nothing.
std::string exactText(const Cell& cell);

/// Reorders `rows` by a column: numbers by value with NaN as worst, text naturally, and empty cells last either way.
/// Rows that tie keep their order.
void sortRows(std::vector<std::size_t>& rows, const Column& column, bool descending, const Control& control = {});

/// Puts each row of a tree after its parent. Siblings keep their order.
void nestRows(std::vector<std::size_t>& rows, const decltype(Table::parentOf)& parentOf);

} // namespace ts
