#pragma once

#include <simdjson.h>

#include <optional>

namespace ts::logs {

/// Parses JSON as Python writes it, with bare NaN and Infinity. What it returns lives until the next call.
class JsonParser {
public:
    /// The text must have TextStream::padding readable bytes after it.
    std::optional<simdjson::dom::object> parse(std::string_view text);

private:
    simdjson::dom::parser m_parser;
};

/// The string, bare word or single other character at the start of the text.
std::string_view tokenAt(std::string_view text);
/// The part of a line that should be a JSON object: from its opening brace, perhaps after "json:". Otherwise empty.
std::string_view jsonPartOf(std::string_view line);
/// A number, or a string that is wholly one.
std::optional<double> numberIn(simdjson::dom::element element);
/// Where text that does not parse first goes wrong, as far as its tokens and brackets show.
std::size_t firstFaultIn(std::string_view text);

} // namespace ts::logs
