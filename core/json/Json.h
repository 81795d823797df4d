#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ts {

class JsonCursor;

/// A value of one of our own documents: a workspace, a page's view or a saved result. It keeps the order of members and
/// every digit of a number. As in all our output, a number that is not finite is the text "nan", "inf" or "-inf".
class Json {
public:
    enum class Type : std::uint8_t { Null, Truth, Number, Text, List, Object };
    /// What an accessor throws for a value of another type, with that value's key.
    struct Misfit {
        std::string key;
    };
    /// Takes the items of one long list of a document as they are read, so that they are never all in memory.
    struct Stream {
        std::string_view key;
        std::function<void(const Json&)> take;
    };

    Json() = default;
    Json(bool truth) : m_type(Type::Truth), m_text(truth ? "true" : "false") {}
    template <class T>
        requires std::is_integral_v<T>
    Json(T number) : m_type(Type::Number), m_text(std::to_string(number)) {}
    Json(double number);
    Json(std::string text) : m_type(Type::Text), m_text(std::move(text)) {}
    Json(std::string_view text) : Json(std::string(text)) {}
    Json(const char* text) : Json(std::string(text)) {}
    template <class T> Json(const std::optional<T>& maybe) : Json(maybe ? Json(*maybe) : Json()) {}
    static Json list(std::vector<Json> items = {});
    static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});
    /// Throws an Error that names `path` and the byte, unless the text is one value of strict JSON.
    static Json parse(std::string text, const std::string& path, const Stream& stream = {});
    /// The same for what other programs write: Python's NaN and Infinity are read as null.
    static Json parseForeign(std::string text, const std::string& path);

    Type type() const { return m_type; }
    bool isNull() const { return m_type == Type::Null; }
    const std::string& key() const { return m_key; }
    /// A list's items or an object's members; none for other values.
    const std::vector<Json>& items() const { return m_items; }
    /// A text itself, or the digits of a number, or "true" or "false"; empty for other values.
    const std::string& spelling() const { return m_text; }
    bool has(std::string_view key) const { return find(key) != nullptr; }

    // These give null, false or nothing for what is absent or of another type.
    const Json& operator[](std::string_view key) const;
    const Json& operator[](std::size_t index) const;
    bool isTrue() const { return m_type == Type::Truth && m_text == "true"; }
    std::optional<double> asNumber() const;
    std::optional<std::int64_t> asInteger() const;

    // These throw a Misfit instead.
    const Json& member(std::string_view key) const;
    const std::string& text() const { return m_type == Type::Text ? m_text : throw Misfit{m_key}; }
    double number() const { return asNumber() ? *asNumber() : throw Misfit{m_key}; }
    std::int64_t integer() const { return asInteger() ? *asInteger() : throw Misfit{m_key}; }
    long double exactInteger() const;
    std::vector<std::int64_t> integers() const;
    /// What an accessor gives, or nothing for null.
    template <class T> std::optional<std::decay_t<T>> maybe(T (Json::*get)() const) const {
        return isNull() ? std::nullopt : std::optional((this->*get)());
    }
    /// The first value of an enum, up to `last`, whose keyOf() is this text.
    template <class Enum> std::optional<Enum> asChoice(Enum last) const {
        for (int value = 0; value <= static_cast<int>(last); ++value)
            if (keyOf(static_cast<Enum>(value)) == m_text)
                return static_cast<Enum>(value);
        return std::nullopt;
    }
    template <class Enum> Enum choice(Enum last) const {
        return asChoice(last) ? *asChoice(last) : throw Misfit{m_key};
    }

    /// Each makes the value an object, or a list, if it is none.
    void set(std::string_view key, Json value);
    void append(Json item);
    /// Removes a member and returns it.
    Json take(std::string_view key);

    /// Their own keys do not count.
    bool operator==(const Json& other) const;

private:
    Json(JsonCursor& cursor, std::string key, const Stream& stream);
    static Json read(std::string text, const std::string& path, const Stream& stream, bool mayMend);
    const Json* find(std::string_view key) const;

    Type m_type = Type::Null;
    std::string m_text;
    std::string m_key;
    std::vector<Json> m_items;
};

} // namespace ts
