#include "core/logs/RowPattern.h"

#include "core/base/Text.h"
#include "core/logs/Json.h"

#include <charconv>

namespace ts::logs {
namespace {

/// Takes a finite number from the start of the text.
bool takeNumber(std::string_view& text, double& value) {
    if (text.size() < 2 || !isDigit(text[text[0] == '-' ? 1 : 0]))
        return false;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    text = {end, text.end()};
    return error == std::errc();
}

} // namespace

std::optional<RowPattern> RowPattern::of(std::string_view json, std::span<const KeyedRows::KeyId> keys) {
    RowPattern pattern;
    pattern.m_end = json;
    for (std::string_view rest = json, token; !rest.empty(); rest.remove_prefix(token.size())) {
        token = tokenAt(rest);
        std::string_view after = rest;
        if (token == "[")
            return std::nullopt;
        if (double value = 0; pattern.m_fields.size() < keys.size() && takeNumber(after, value)) {
            pattern.m_fields.push_back(
                {pattern.m_end.substr(0, pattern.m_end.size() - rest.size()), keys[pattern.m_fields.size()]});
            pattern.m_end = after;
        }
    }
    return pattern.m_fields.size() == keys.size() ? std::optional(pattern) : std::nullopt;
}

bool RowPattern::read(std::string_view json, KeyedRows& rows) {
    for (Field& field : m_fields) {
        if (!json.starts_with(field.lead))
            return false;
        json.remove_prefix(field.lead.size());
        if (!takeNumber(json, field.value))
            return false;
    }
    if (json != m_end)
        return false;
    for (const Field& field : m_fields)
        rows.addNumber(field.key, field.value);
    return true;
}

} // namespace ts::logs
