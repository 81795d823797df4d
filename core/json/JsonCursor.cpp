#include "core/json/JsonCursor.h"

#include "core/base/Bytes.h"
#include "core/base/Text.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <array>
#include <bit>

namespace ts {
namespace {

/// The first quote, backslash, control character or byte beyond ASCII.
const char* nextSpecial(const char* at) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (;; at += 8) {
        const auto bytes = load<std::uint64_t>(at);
        const std::uint64_t found =
            (((bytes ^ ones * '"') - ones) | ((bytes ^ ones * '\\') - ones) | (bytes - ones * ' ') | bytes) &
            ones * 0x80;
        if (found != 0)
            return at + std::countr_zero(found) / 8;
    }
}

/// The code unit of a \uXXXX at the start of the text.
std::optional<char16_t> unitAt(std::string_view text) {
    std::uint16_t unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u") ||
        std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6)
        return std::nullopt;
    return unit;
}

/// Appends what the valid escapes at the start of `text` stand for, and returns their length.
std::size_t unescape(std::string_view text, std::string& out) {
    std::u16string units;
    while (const std::optional<char16_t> unit = unitAt(text.substr(6 * units.size())))
        units.push_back(*unit);
    if (!units.empty()) {
        out += mendedUtf8(units);
        return 6 * units.size();
    }
    const std::size_t place = std::string_view("bfnrt").find(text[1]);
    out.push_back(place == std::string_view::npos ? text[1] : "\b\f\n\r\t"[place]);
    return 2;
}

bool isEscape(std::string_view text) {
    return unitAt(text) || (text.size() > 1 && std::string_view(R"("\/bfnrt)").find(text[1]) != std::string_view::npos);
}

} // namespace

Token Token::ofString(std::string_view raw) {
    for (std::size_t at = raw.find('\\'); at != std::string_view::npos; at = raw.find('\\', at + 2))
        if (!isEscape(raw.substr(at)))
            return {raw, Type::String, Spelling::Literal};
    return {raw, Type::String, Spelling::Escaped};
}

std::string Token::decoded() const {
    std::string result;
    for (std::size_t at = 0; at < raw.size();) {
        if (raw[at] == '\\' && spelling == Spelling::Escaped)
            at += unescape(raw.substr(at), result);
        else
            result.push_back(raw[at++]);
    }
    return mendedUtf8(result);
}

std::optional<double> Token::number() const {
    return type == Type::Number ? parseNumber<double>(raw) : std::nullopt;
}

std::optional<std::int64_t> Token::integer() const {
    return parseNumber<std::int64_t>(raw);
}

std::optional<std::int64_t> Token::nanos() const {
    constexpr std::uint64_t limit = 3'000'000'000'000'000'000;
    std::size_t at = raw.starts_with('-') || raw.starts_with('+') ? 1 : 0;
    const auto takeDigits = [&] {
        const std::size_t from = at;
        while (at < raw.size() && isDigit(raw[at]))
            ++at;
        return raw.substr(from, at - from);
    };
    const std::string_view whole = takeDigits();
    at += at < raw.size() && raw[at] == '.' ? 1 : 0;
    const std::string_view fraction = takeDigits();
    const std::optional<int> exponent = at == raw.size()                   ? 0
                                        : raw[at] == 'e' || raw[at] == 'E' ? parseNumber<int>(raw.substr(at + 1))
                                                                           : std::nullopt;
    if (!exponent || (whole.empty() && fraction.empty()))
        return std::nullopt;

    const auto digit = [&](std::int64_t place) -> unsigned {
        return place < std::ssize(whole)                          ? whole[place] - '0'
               : place < std::ssize(whole) + std::ssize(fraction) ? fraction[place - whole.size()] - '0'
                                                                  : 0;
    };
    const std::int64_t places = std::min(std::ssize(whole) + 3 + *exponent, std::ssize(raw) + 20);
    std::uint64_t total = 0;
    for (std::int64_t place = 0; place < places; ++place) {
        if (total >= limit / 10)
            return std::nullopt;
        total = total * 10 + digit(place);
    }
    total += places >= 0 && digit(places) >= 5 ? 1 : 0;
    return raw.starts_with('-') ? -static_cast<std::int64_t>(total) : static_cast<std::int64_t>(total);
}

Token JsonCursor::string() {
    expect('"');
    const char* const start = m_at;
    m_at = nextSpecial(start);
    return *m_at == '"' ? Token{{start, m_at++}, Token::Type::String} : unusualString(start);
}

Token JsonCursor::unusualString(const char* start) {
    bool isLiteral = false;
    bool hasControls = false;
    for (; *m_at != '"'; m_at = nextSpecial(m_at + 1)) {
        if (position() >= m_text.size())
            fail();
        hasControls = hasControls || static_cast<unsigned char>(*m_at) < ' ';
        if (*m_at != '\\')
            continue;
        if (!isEscape(m_text.substr(position())))
            isLiteral = true;
        else if (!isLiteral || m_at[1] != '"' || (m_at[2] != ',' && m_at[2] != '}' && m_at[2] != ']'))
            ++m_at; // or else it is a Windows path that ends in a backslash
    }
    const std::string_view raw(start, m_at);
    if (isLiteral || hasControls || mendedUtf8(raw) != raw)
        noteRepair();
    ++m_at;
    return {raw, Token::Type::String, isLiteral ? Token::Spelling::Literal : Token::Spelling::Escaped};
}

Token JsonCursor::stringBeforePid() {
    constexpr std::size_t longest = 1 << 16;
    expect('"');
    const std::string_view rest = m_text.substr(position(), longest);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const std::size_t end = line.find(R"(", "pid":)");
    if (end == std::string_view::npos)
        throw Fault{position() + line.size() == m_text.size()};
    noteRepair();
    m_at += end + 1;
    return Token::ofString(line.substr(0, end));
}

Token JsonCursor::value() {
    const char first = peek();
    const char* const start = m_at;
    switch (first) {
    case '"': return string();
    case '{': members([this](std::string_view) { value(); }); return {{start, m_at}, Token::Type::Compound};
    case '[': items([this] { value(); }); return {{start, m_at}, Token::Type::Compound};
    case ',':
    case '}': noteRepair(); return {};
    default: break;
    }
    if (!isDigit(first) && (first != '-' || !isDigit(m_at[1])))
        return word();
    for (++m_at; isDigit(*m_at) || *m_at == '.' || *m_at == 'e' || *m_at == 'E' || *m_at == '-' || *m_at == '+';)
        ++m_at;
    return {{start, m_at}, Token::Type::Number};
}

Token JsonCursor::word() {
    constexpr std::array<std::string_view, 8> notNumbers{"inf",      "-inf",      "nan", "-nan",
                                                         "Infinity", "-Infinity", "NaN", "N/A"};
    const char* const start = m_at;
    while ((*m_at >= 'a' && *m_at <= 'z') || (*m_at >= 'A' && *m_at <= 'Z') || *m_at == '-' || *m_at == '/')
        ++m_at;
    const std::string_view text(start, m_at);
    if (text == "true" || text == "false")
        return {text, Token::Type::Word};
    if (std::ranges::count(notNumbers, text) > 0)
        noteRepair();
    else if (text != "null")
        fail();
    return {};
}

} // namespace ts
