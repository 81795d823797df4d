#pragma once

// The kinds of Field that options are made of.
#include "core/base/Text.h"
#include "core/options/Option.h"
#include <compare>

namespace ts::field {

/// One value, whose text is the spelling of its JSON. `set` is also given that text.
Field single(std::string valueName, std::function<Json()> get, std::function<void(const Json&)> set);

/// Throws the Error of a value that is not what is `wanted`, as in "a whole number".
[[noreturn]] void refuse(const Json& value, std::string_view wanted);

template <class T> struct Bare {
    using Type = T;
};
template <class T> struct Bare<std::optional<T>> {
    using Type = T;
};

/// A number, or an optional one, for which `isValid` holds.
template <class Place, class T = typename Bare<Place>::Type>
Field number(Place& place, std::string valueName, std::string_view wanted,
             std::type_identity_t<bool (*)(T)> isValid = nullptr) {
    const auto set = [&place, wanted, isValid](const Json& json) {
        const std::optional<T> parsed = parseNumber<T>(json.spelling());
        if (const T value = parsed.value_or(0); parsed && (!isValid || isValid(value)))
            place = value;
        else if (!json.isNull())
            refuse(json, wanted);
        else if constexpr (!std::is_same_v<Place, T>)
            place.reset();
    };
    return single(std::move(valueName), [&place] { return Json(place); }, set);
}

template <class Place> Field fromZero(Place& place, std::string valueName) {
    using T = typename Bare<Place>::Type;
    return number(place, std::move(valueName),
                  std::is_integral_v<T> ? "a whole number from 0 up" : "a number from 0 up",
                  [](T value) { return std::is_gteq(value <=> T()); });
}

Field toggle(bool& place);
Field text(std::optional<std::string>& place, std::string valueName);

/// One of `names`. `set` is given its index, or nothing to unset it.
Field choice(Words names, std::function<std::optional<std::size_t>()> get,
             std::function<void(std::optional<std::size_t>)> set);

/// The names of the rows of a table of choices.
template <class Rows, class Name> Words namesOf(const Rows& rows, Name name) {
    Words names;
    for (const auto& row : rows)
        names.emplace_back(std::invoke(name, row));
    return names;
}

/// A list of texts, edited as one a line.
Field texts(Words& place, std::string valueName);
/// A list of pairs of texts, edited as lines of "FIRST => SECOND".
Field pairs(std::vector<std::pair<std::string, std::string>>& place, std::string valueName);

/// The field without a control, for what is edited through another.
Field hidden(Field field);

} // namespace ts::field
