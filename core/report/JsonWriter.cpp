#include "core/report/JsonWriter.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ts {

void JsonWriter::separate() {
    if (m_needsComma)
        m_text += ", ";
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
    separate();
    const auto* real = std::get_if<double>(&cell.value);
    if (const auto* text = std::get_if<std::string>(&cell.value))
        quote(*text);
    else if (real && !std::isfinite(*real))
        quote(exactText(cell));
    else if (real && *real == 0 && std::signbit(*real))
        m_text += "-0.0"; // "-0" would be read back as the integer 0
    else
        m_text += cell.isEmpty() ? "null" : exactText(cell);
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
