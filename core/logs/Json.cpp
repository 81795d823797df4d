#include "core/logs/Json.h"

#include "core/base/Text.h"
#include "core/logs/Numbers.h"

namespace ts::logs {
namespace {

constexpr std::string_view blanks = " \t\n";
constexpr std::string_view punctuation = "{}[],:";

/// In quotes, a number that simdjson refuses still counts as one.
std::string withNumbersQuoted(std::string_view text) {
    std::string result;
    for (std::string_view token; !text.empty(); text.remove_prefix(token.size())) {
        token = tokenAt(text);
        const std::string_view quote = numberOf(token) ? "\"" : "";
        result.append(quote).append(token).append(quote);
    }
    return result;
}

} // namespace

std::string_view tokenAt(std::string_view text) {
    if (text[0] != '"')
        return text.substr(0, std::max<std::size_t>(text.find_first_of("{}[],:\" \t\n"), 1));
    std::size_t end = 1;
    while (end < text.size() && text[end] != '"' && text[end] != '\n')
        end += text[end] == '\\' ? 2 : 1;
    return text.substr(0, end + 1);
}

std::optional<simdjson::dom::object> JsonParser::parse(std::string_view text) {
    simdjson::dom::object object;
    if (m_parser.parse(text.data(), text.size(), false).get(object) == simdjson::SUCCESS)
        return object;
    const std::string mended = withNumbersQuoted(text);
    return m_parser.parse(mended).get(object) == simdjson::SUCCESS ? std::optional(object) : std::nullopt;
}

std::string_view jsonPartOf(std::string_view line) {
    if (line.starts_with('{'))
        return line;
    line = trimmed(line);
    if (line.starts_with("json:"))
        line = trimmed(line.substr(5));
    return line.starts_with('{') ? line : std::string_view();
}

std::optional<double> numberIn(simdjson::dom::element element) {
    if (double number = 0; element.get(number) == simdjson::SUCCESS)
        return number;
    std::string_view text;
    return element.get(text) == simdjson::SUCCESS ? printedNumberOf(trimmed(text)) : std::nullopt;
}

std::size_t firstFaultIn(std::string_view text) {
    std::string closers;
    bool afterValue = false;
    for (std::size_t at = text.find_first_not_of(blanks); at < text.size();) {
        const std::string_view token = tokenAt(text.substr(at));
        const char c = token[0];
        const bool opens = c == '{' || c == '[';
        const bool closes = c == '}' || c == ']';
        const bool isValue = punctuation.find(c) == std::string_view::npos;
        const bool isSound = c == '"' ? token.size() > 1 && token.ends_with('"')
                                      : numberOf(token) || token == "true" || token == "false" || token == "null";
        if (closes ? !closers.ends_with(c) : afterValue == (isValue || opens) || (isValue && !isSound))
            return at;
        if (opens)
            closers.push_back(c == '{' ? '}' : ']');
        else if (closes)
            closers.pop_back();
        afterValue = isValue || closes;
        at = text.find_first_not_of(blanks, at + token.size());
    }
    return text.size();
}

} // namespace ts::logs
