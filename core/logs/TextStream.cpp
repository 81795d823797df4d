#include "core/logs/TextStream.h"

#include "core/base/Text.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

namespace ts::logs {
namespace {

constexpr std::string_view replacement = "\xEF\xBF\xBD";
constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// The text without byte order marks, and with U+FFFD for each byte that is no part of a character.
std::string mended(std::string_view text) {
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const auto lead = static_cast<unsigned char>(text[at]);
        const std::string_view character = text.substr(at, lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
        const bool valid = lead < 0x80 || simdjson::validate_utf8(character);
        result += !valid ? replacement : character == byteOrderMark ? "" : character;
        at += valid ? character.size() : 1;
    }
    return result;
}

Index lineCount(std::string_view text) {
    Index count = 0;
    for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
        ++count;
    return count;
}

} // namespace

void TextStream::read(const Bytes& file, bool takesUnfinished, const Control& control,
                      const std::function<void(const Lines&)>& take) {
    constexpr std::uint64_t chunk = 4 << 20;
    if (m_encoding == Encoding::Unknown && (file.size() >= 2 || takesUnfinished)) {
        const std::string head = file.read(0, std::min<std::uint64_t>(file.size(), 2));
        m_encoding = head == "\xFF\xFE"   ? Encoding::Utf16Little
                     : head == "\xFE\xFF" ? Encoding::Utf16Big
                                          : Encoding::Utf8;
    }
    for (std::uint64_t before = ~m_offset;
         m_encoding != Encoding::Unknown && m_offset < file.size() && m_offset != before;) {
        control.check();
        before = m_offset;
        const std::size_t from = m_pending.size();
        append(file, std::min(chunk, file.size() - m_offset));
        normalise(from);
        if (m_dropping)
            m_pending.erase(0, m_pending.find('\n'));
        if (const std::size_t end = std::string_view(m_pending).substr(from).rfind('\n');
            end != std::string_view::npos) {
            m_dropping = false;
            hand(from + end + 1, take);
        } else if (m_pending.size() > longestLine) {
            m_dropping = true;
            m_pending.clear();
            m_droppedLine = m_droppedLine.value_or(m_line);
        }
        control.report(static_cast<double>(m_offset) / static_cast<double>(file.size()));
    }
    if (takesUnfinished && !m_pending.empty())
        hand(m_pending.size(), take);
    m_pending.shrink_to_fit();
}

void TextStream::append(const Bytes& file, std::size_t count) {
    if (m_encoding == Encoding::Utf8) {
        m_pending.resize(m_pending.size() + count);
        file.read(m_offset, count, m_pending.data() + m_pending.size() - count);
        m_offset += count;
        return;
    }
    const std::string bytes = file.read(m_offset, count);
    const auto unit = [&](std::size_t at) -> char32_t {
        const auto bits = load<std::uint16_t>(&bytes[at]);
        return m_encoding == Encoding::Utf16Little ? bits : (bits >> 8U | bits << 8U) & 0xFFFFU;
    };
    std::size_t at = 0;
    for (; at + 2 <= count; at += 2) {
        char32_t code = unit(at);
        if (code >> 10U == 0xD800 >> 10U && at + 4 > count) // its other half is still to come
            break;
        if (code >> 10U == 0xD800 >> 10U && unit(at + 2) >> 10U == 0xDC00 >> 10U)
            code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(at += 2) & 0x3FFU);
        appendUtf8(m_pending, code);
    }
    m_offset += at;
}

void TextStream::normalise(std::size_t from) {
    if (!m_afterCr && m_pending.find('\r', from) == std::string::npos &&
        m_pending.find('\0', from) == std::string::npos)
        return;
    for (const char c : std::string_view(m_pending).substr(from))
        if (c != '\0' && !(std::exchange(m_afterCr, c == '\r') && c == '\n'))
            m_pending[from++] = c == '\r' ? '\n' : c;
    m_pending.resize(from);
}

void TextStream::hand(std::size_t count, const std::function<void(const Lines&)>& take) {
    m_pending.append(padding, ' ');
    std::string_view text(m_pending.data(), count);
    std::string clean;
    if (text.find(byteOrderMark) != std::string_view::npos || !simdjson::validate_utf8(text)) {
        clean = mended(text).append(padding, ' ');
        text = std::string_view(clean).substr(0, clean.size() - padding);
    }
    if (!text.empty())
        take({text, m_line});
    m_line += lineCount(text);
    m_pending.resize(m_pending.size() - padding);
    m_pending.erase(0, count);
}

} // namespace ts::logs
