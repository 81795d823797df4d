#pragma once

#include "core/base/Text.h"
#include "core/tensor/Shape.h"
#include "core/tensor/Values.h"
#include "core/traces/JsonCursor.h"

namespace ts::results {

/// A JSON value that we wrote ourselves, with every digit of its numbers. Each accessor throws a Misfit if it is not of
/// that kind.
class Json {
public:
    struct Misfit {
        std::string_view key;
    };

    /// The text must outlive it.
    explicit Json(traces::JsonCursor& cursor, std::string_view key = {});

    const Json& operator[](std::string_view key) const;
    const std::vector<Json>& items() const { return m_items; }
    const Json& at(std::size_t index) const { return index < m_items.size() ? m_items[index] : throw Misfit{m_key}; }
    bool isNull() const { return m_token.type == traces::Token::Type::Null; }
    std::string_view key() const { return m_key; }
    traces::Token::Type type() const { return m_token.type; }

    std::string text() const;
    bool truth() const { return m_token.raw == "true"; }
    double number() const { return parsed<double>(); }
    Wide exactInteger() const { return parsed<Wide>(); }
    Index integer() const { return parsed<Index>(); }
    Shape integers() const;
    /// What an accessor gives, or nothing for null.
    template <class T> std::optional<T> maybe(T (Json::*get)() const) const {
        return isNull() ? std::nullopt : std::optional((this->*get)());
    }
    /// The first value of an enum, up to `last`, whose key is this text.
    template <class Enum> Enum choice(Enum last) const {
        for (int value = 0; value <= static_cast<int>(last); ++value)
            if (keyOf(static_cast<Enum>(value)) == m_token.raw)
                return static_cast<Enum>(value);
        throw Misfit{m_key};
    }

private:
    template <class T> T parsed() const {
        const std::optional<T> value = parseNumber<T>(m_token.raw);
        return value ? *value : throw Misfit{m_key};
    }

    std::string_view m_key;
    traces::Token m_token{{}, traces::Token::Type::Compound};
    std::vector<Json> m_items;
};

} // namespace ts::results
