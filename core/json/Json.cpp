#include "core/json/Json.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/json/JsonCursor.h"
#include "core/tables/Table.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ts {

Json::Json(double number)
    : m_type(std::isfinite(number) ? Type::Number : Type::Text),
      m_text(number == 0 && std::signbit(number) ? "-0.0" : exactText(number)) {} // "-0" would be read as the integer 0

Json::Json(JsonCursor& cursor, std::string key, const Stream& stream) : m_key(std::move(key)) {
    if (cursor.peek() == '{') {
        m_type = Type::Object;
        cursor.members([&](std::string_view spelling) {
            const std::string inner = Token::ofString(spelling).text();
            if (stream.take && inner == stream.key)
                cursor.items([&] { stream.take(Json(cursor, inner, {})); });
            else
                m_items.push_back(Json(cursor, inner, {}));
        });
    } else if (cursor.peek() == '[') {
        m_type = Type::List;
        cursor.items([&] { m_items.push_back(Json(cursor, m_key, {})); });
    } else if (const Token token = cursor.value(); token.type != Token::Type::Null) {
        m_type = token.type == Token::Type::Word     ? Type::Truth
                 : token.type == Token::Type::Number ? Type::Number
                                                     : Type::Text;
        m_text = token.text();
        if (m_type == Type::Number && !parseNumber<long double>(m_text))
            cursor.fail();
    }
}

Json Json::parse(std::string text, const std::string& path, const Stream& stream) {
    return read(std::move(text), path, stream, false);
}

Json Json::parseForeign(std::string text, const std::string& path) {
    return read(std::move(text), path, {}, true);
}

Json Json::read(std::string text, const std::string& path, const Stream& stream, bool mayMend) {
    const std::size_t size = text.size();
    text.append(JsonCursor::padding, '\0');
    JsonCursor cursor(std::string_view(text).substr(0, size));
    try {
        if (Json json(cursor, {}, stream); cursor.isAtEnd() && (mayMend || cursor.repairs() == 0))
            return json;
        cursor.fail();
    } catch (const JsonCursor::Fault&) {
        const std::size_t fault = !mayMend && cursor.repairs() > 0 ? cursor.firstRepair() : cursor.position();
        throwDamaged(path, "byte " + std::to_string(fault), "it is no JSON");
    }
}

Json Json::list(std::vector<Json> items) {
    Json json;
    json.m_type = Type::List;
    json.m_items = std::move(items);
    return json;
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
    Json json;
    json.m_type = Type::Object;
    for (const auto& [key, value] : members)
        json.set(key, value);
    return json;
}

const Json* Json::find(std::string_view key) const {
    const auto found = std::ranges::find(m_items, key, &Json::m_key);
    return m_type == Type::Object && found != m_items.end() ? &*found : nullptr;
}

const Json& Json::operator[](std::string_view key) const {
    const Json* found = find(key);
    return found ? *found : (*this)[m_items.size()];
}

const Json& Json::operator[](std::size_t index) const {
    static const Json null;
    return index < m_items.size() ? m_items[index] : null;
}

const Json& Json::member(std::string_view key) const {
    const Json* found = find(key);
    return found ? *found : throw Misfit{std::string(key)};
}

std::optional<double> Json::asNumber() const {
    return parseNumber<double>(m_text);
}

std::optional<std::int64_t> Json::asInteger() const {
    return parseNumber<std::int64_t>(m_text);
}

long double Json::exactInteger() const {
    const std::optional<long double> value = parseNumber<long double>(m_text);
    return value ? *value : throw Misfit{m_key};
}

std::vector<std::int64_t> Json::integers() const {
    std::vector<std::int64_t> values(m_items.size());
    std::ranges::transform(m_items, values.begin(), &Json::integer);
    return values;
}

void Json::set(std::string_view key, Json value) {
    if (std::exchange(m_type, Type::Object) != Type::Object) {
        m_text.clear();
        m_items.clear();
    }
    value.m_key = key;
    const auto found = std::ranges::find(m_items, key, &Json::m_key);
    (found == m_items.end() ? m_items.emplace_back() : *found) = std::move(value);
}

void Json::append(Json item) {
    m_type = Type::List;
    m_items.push_back(std::move(item));
}

Json Json::take(std::string_view key) {
    Json taken = (*this)[key];
    if (has(key))
        m_items.erase(std::ranges::find(m_items, key, &Json::m_key));
    return taken;
}

bool Json::operator==(const Json& other) const {
    return m_type == other.m_type && m_text == other.m_text && m_items == other.m_items &&
           (m_type != Type::Object || std::ranges::equal(m_items, other.m_items, {}, &Json::m_key, &Json::m_key));
}

} // namespace ts
