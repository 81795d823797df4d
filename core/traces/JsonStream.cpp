#include "core/traces/JsonStream.h"

#include "core/text/Unicode.h"

namespace ts::traces {

JsonStream::JsonStream(const BytesPtr& file, std::size_t blockSize, Tally& repaired, const Control& control)
    : m_window(file, blockSize), m_at(signatureLength(m_window.text())), m_repaired(repaired), m_control(control) {}

std::string JsonStream::placeOf(std::uint64_t byte) const {
    return "byte " + std::to_string(byte) + (m_window.gzip() ? " of the unpacked text" : "");
}

TextWindow& JsonStream::handOver() {
    m_window.advance(std::exchange(m_at, 0));
    return m_window;
}

std::string JsonStream::key() {
    return parse([](JsonCursor& cursor) { return Token::ofString(cursor.key()).text(); });
}

bool JsonStream::opens(char open, char close) {
    return parse([=](JsonCursor& cursor) {
        cursor.expect(open);
        return cursor.upcoming() != close || !cursor.take(close);
    });
}

bool JsonStream::goesOn(char close) {
    return parse([close](JsonCursor& cursor) { return cursor.goesOn(close); });
}

void JsonStream::skip(int levels) {
    const char first = levels > 0 ? parse([](JsonCursor& cursor) { return cursor.upcoming(); }) : '\0';
    if (first == '{')
        members([&](const std::string&) { skip(levels - 1); });
    else if (first == '[')
        items([this] { skip(0); });
    else
        parse([](JsonCursor& cursor) {
            cursor.value();
            return cursor.upcoming(); // a number may go on beyond the window
        });
}

std::optional<std::uint64_t> JsonStream::moreText() const {
    const std::size_t more = m_window.text().find_first_not_of(std::string_view(" \t\r\n\0", 5), m_at);
    return more == std::string_view::npos ? std::nullopt : std::optional(m_window.offset() + more);
}

std::string JsonStream::drain() {
    while (m_window.gzip() && !m_window.isLast()) {
        m_control.check();
        m_at = m_window.text().size();
        handOver();
    }
    return m_window.gzip() ? m_window.gzip()->trouble() : "";
}

} // namespace ts::traces
