#include "core/results/Json.h"

#include <algorithm>

namespace ts::results {

Json::Json(traces::JsonCursor& cursor, std::string_view key) : m_key(key) {
    if (cursor.peek() == '{')
        cursor.members([&](std::string_view inner) { m_items.emplace_back(cursor, inner); });
    else if (cursor.peek() == '[')
        cursor.items([&] { m_items.emplace_back(cursor, key); });
    else
        m_token = cursor.value();
}

const Json& Json::operator[](std::string_view key) const {
    const auto found = std::ranges::find(m_items, key, &Json::m_key);
    if (found == m_items.end())
        throw Misfit{key};
    return *found;
}

std::string Json::text() const {
    return m_token.type == traces::Token::Type::String ? m_token.text() : throw Misfit{m_key};
}

Shape Json::integers() const {
    Shape values(m_items.size());
    std::ranges::transform(m_items, values.begin(), &Json::integer);
    return values;
}

} // namespace ts::results
