#pragma once

// The numbers of a console line, and the words that name them.

#include <string_view>

namespace ts::logs {

/// A number in a line, with what touches it.
struct Token {
    std::size_t start = 0;
    std::size_t end = 0;
    /// Past "/ N", and a unit or whatever else follows with no space.
    std::size_t tailEnd = 0;
    double value = 0;
    /// The N.
    double total = 0;
    std::string_view unit;
    bool isReal = false;
    bool isInBracket = false;

    Token(std::string_view text, std::size_t first, std::size_t last);
};

struct Name {
    /// Empty if the value is void.
    std::string_view text;
    /// By a colon or an equals sign, or by words after the value.
    bool isExplicit = false;
};

/// From the text between a number and the one before it, and the text after it.
Name nameOf(std::string_view before, std::string_view after, bool isReal);
/// Commas may group them.
double valueOfDigits(std::string_view text);
std::string_view lessFinalSpaces(std::string_view text);

} // namespace ts::logs
