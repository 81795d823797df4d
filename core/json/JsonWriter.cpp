#include "core/json/JsonWriter.h"

#include "core/text/Unicode.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ts {

void JsonWriter::separate() {
    if (m_needsComma)
        m_text += m_indents ? "," : ", ";
    if (m_indents && m_depth > 0 && !m_text.ends_with(": "))
        breakLine();
    m_needsComma = true;
}

void JsonWriter::quote(std::string_view text) {
    m_text.push_back('"');
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
        m_text.append(text).push_back('"');
        return;
    }
    const std::string valid = validUtf8(text);
    for (std::size_t i = 0; i < valid.size(); ++i) {
        const auto byte = static_cast<unsigned char>(valid[i]);
        if (byte < 0x20 || byte == 0x7F)
            m_text += fmt::format("\\u{:04x}", byte);
        else if (byte == 0xC2 && static_cast<unsigned char>(valid[i + 1]) < 0xA0) // terminals obey C1 controls too
            m_text += fmt::format("\\u{:04x}", static_cast<unsigned char>(valid[++i]));
        else
            m_text.append(byte == '"' || byte == '\\' ? "\\" : "").push_back(valid[i]);
    }
    m_text.push_back('"');
}

JsonWriter& JsonWriter::key(std::string_view name) {
    separate();
    quote(name);
    m_text += ": ";
    m_needsComma = false;
    return *this;
}

void JsonWriter::value(const Cell& cell) {
    if (const auto* real = std::get_if<double>(&cell.value); real && !std::isnormal(*real)) {
        if (std::isfinite(*real) || !m_allowsNonFinite)
            return write(*real);
        separate();
        m_text += std::isnan(*real) ? "NaN" : *real > 0 ? "Infinity" : "-Infinity";
        return;
    }
    separate();
    if (const auto* text = std::get_if<std::string>(&cell.value))
        quote(*text);
    else
        m_text += cell.isEmpty() ? "null" : exactText(cell);
}

void JsonWriter::write(const Json& json) {
    if (json.type() == Json::Type::List)
        return array(json.items(), [this](const Json& item) { write(item); });
    if (json.type() == Json::Type::Object)
        return object([&] {
            for (const Json& member : json.items())
                key(member.key()).write(member);
        });
    separate();
    if (json.type() == Json::Type::Text)
        quote(json.spelling());
    else
        m_text += json.isNull() ? "null" : json.spelling();
}

void JsonWriter::boolean(bool truth) {
    separate();
    m_text += truth ? "true" : "false";
}

void JsonWriter::embed(const JsonWriter& built) {
    separate();
    m_text += built.m_text;
}

void JsonWriter::warnings(const std::vector<Problem>& problems) {
    key("warnings").array(problems, [this](const Problem& problem) { value(problem.text()); });
}

} // namespace ts
