#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ts {

/// A value as it stands in the text.
struct Token {
    enum class Type : std::uint8_t { Null, Word, Number, String, Compound };
    enum class Spelling : std::uint8_t { Plain, Escaped, Literal };

    /// A string's is without its quotes.
    std::string_view raw;
    Type type = Type::Null;
    Spelling spelling = Spelling::Plain;

    /// For a key, or other text that stood between quotes.
    static Token ofString(std::string_view raw);
    /// As valid UTF-8, perhaps kept in `scratch`.
    std::string_view text(std::string& scratch) const {
        return spelling == Spelling::Plain ? raw : scratch = decoded();
    }
    std::string text() const { return spelling == Spelling::Plain ? std::string(raw) : decoded(); }
    std::optional<double> number() const;
    /// A number, or a string that holds one.
    std::optional<std::int64_t> integer() const;
    /// Decimal microseconds as nanoseconds, converted digit by digit. Nothing beyond ±95 years, so that no difference
    /// overflows.
    std::optional<std::int64_t> nanos() const;

private:
    std::string decoded() const;
};

/// Reads JSON forwards, and mends in passing the faults that profilers are known to write. The text must be followed by
/// `padding` zero bytes.
class JsonCursor {
public:
    static constexpr std::size_t padding = 16;

    /// Thrown at text that cannot be mended.
    struct Fault {
        /// The text ended too soon.
        bool isAtEnd;
    };

    explicit JsonCursor(std::string_view text, std::size_t from = 0) : m_text(text), m_at(text.data() + from) {}

    std::size_t position() const { return m_at - m_text.data(); }
    std::size_t repairs() const { return m_repairs; }
    std::size_t firstRepair() const { return m_firstRepair; }
    bool isAtEnd() { return peek() == '\0' && position() >= m_text.size(); }

    /// The next character that is no space.
    char peek() {
        while (static_cast<unsigned char>(*m_at) <= ' ' &&
               (*m_at == ' ' || *m_at == '\n' || *m_at == '\t' || *m_at == '\r'))
            ++m_at;
        return *m_at;
    }
    bool take(char wanted) {
        const bool found = peek() == wanted;
        m_at += found ? 1 : 0;
        return found;
    }
    /// Like peek(), where the text may not end.
    char upcoming() {
        if (isAtEnd())
            fail();
        return peek();
    }
    void expect(char wanted) {
        if (!take(wanted))
            fail();
    }
    Token string();
    /// A string that runs up to the next `", "pid":` on its line, whatever quotes it holds.
    Token stringBeforePid();
    Token value();
    /// A key and its colon.
    std::string_view key() {
        const std::string_view name = string().raw;
        expect(':');
        return name;
    }

    /// Calls `visit(key)` for each member of an object. It must take the value.
    template <class Visit> void members(Visit visit) {
        enclosed('{', '}', [&] { visit(key()); });
    }
    /// Calls `visit()` for each item of an array. It must take the item.
    template <class Visit> void items(Visit visit) { enclosed('[', ']', visit); }

    /// Takes what follows an item, and tells whether another comes.
    bool goesOn(char close) {
        if (!take(',')) {
            expect(close);
            return false;
        }
        if (upcoming() != close)
            return true;
        noteRepair();
        ++m_at;
        return false;
    }
    void noteRepair() { m_firstRepair = m_repairs++ == 0 ? position() : m_firstRepair; }
    [[noreturn]] void fail() const { throw Fault{position() >= m_text.size()}; }

private:
    static constexpr int deepest = 512;

    template <class Visit> void enclosed(char open, char close, const Visit& visit) {
        expect(open);
        if (++m_depth > deepest)
            throw Fault{false};
        for (bool more = !take(close); more; more = goesOn(close))
            visit();
        --m_depth;
    }
    Token unusualString(const char* start);
    Token word();

    std::string_view m_text;
    const char* m_at;
    int m_depth = 0;
    std::size_t m_repairs = 0;
    std::size_t m_firstRepair = 0;
};

/// Calls `visit(key, value)` for each member in text that stood between an object's braces.
template <class Visit> void forEachMember(std::string_view details, Visit visit) try {
    const std::string text = "{" + std::string(details) + "}" + std::string(JsonCursor::padding, '\0');
    JsonCursor cursor(std::string_view(text).substr(0, text.size() - JsonCursor::padding));
    cursor.members([&](std::string_view key) { visit(key, cursor.value()); });
} catch (const JsonCursor::Fault&) {
    return; // a mended string may read otherwise in its new place
}

} // namespace ts
