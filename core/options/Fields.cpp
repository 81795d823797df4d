#include "core/options/Fields.h"

#include <algorithm>

namespace ts::field {
namespace {

/// A list of items of one word or two, which `get` and `set` hand over as words.
Field list(int wordCount, std::string valueName, const std::function<std::vector<Words>()>& get,
           const std::function<void(const std::vector<Words>&)>& set) {
    Field field{
        .editor = Field::Editor::Lines, .valueName = std::move(valueName), .wordCount = wordCount, .isList = true};
    field.get = [get] {
        Json items = Json::list();
        for (const Words& item : get())
            items.append(item.size() == 1 ? Json(item[0]) : Json::list({item[0], item[1]}));
        return items;
    };
    field.set = [set, wordCount](const Json& json) {
        if (!json.isNull() && json.type() != Json::Type::List)
            refuse(json, "a list");
        std::vector<Words> items;
        for (const Json& item : json.items())
            items.push_back(wordCount == 1 ? Words{item.text()} : Words{item[0].text(), item[1].text()});
        set(items);
    };
    field.text = [get] {
        Words lines;
        for (const Words& item : get())
            lines.push_back(join(item, " => "));
        return join(lines, "\n");
    };
    field.setText = [set, wordCount](const std::string& text) {
        std::vector<Words> items;
        for (const std::string_view line : split(text, "\n")) {
            if (trimmed(line).empty())
                continue;
            const std::size_t arrow = wordCount == 1 ? line.size() : line.rfind("=>");
            if (arrow == std::string_view::npos)
                refuse(line, "two parts with => between them");
            items.push_back({std::string(trimmed(line.substr(0, arrow)))});
            if (wordCount == 2)
                items.back().emplace_back(trimmed(line.substr(arrow + 2)));
        }
        set(items);
    };
    field.take = [get, set](const Words& words) {
        std::vector<Words> items = get();
        items.push_back(words);
        set(items);
    };
    field.arguments = [get](const std::string& flag) {
        Words words;
        for (const Words& item : get()) {
            words.push_back(flag);
            words.insert(words.end(), item.begin(), item.end());
        }
        return words;
    };
    return field;
}

} // namespace

Field single(std::string valueName, std::function<Json()> get, std::function<void(const Json&)> set) {
    Field field{.valueName = std::move(valueName), .get = std::move(get), .set = std::move(set)};
    field.text = [value = field.get] { return value().spelling(); };
    field.setText = [keep = field.set](const std::string& text) { keep(text.empty() ? Json() : Json(text)); };
    field.take = [keep = field.set](const Words& words) { keep(words.front()); };
    field.arguments = [value = field.get](const std::string& flag) {
        return value().isNull() || flag.empty() ? Words() : Words{flag, value().spelling()};
    };
    return field;
}

void refuse(const Json& value, std::string_view wanted) {
    throw Error({.cause = "'" + value.spelling() + "' is not " + std::string(wanted)});
}

Field toggle(bool& place) {
    const auto set = [&place](const Json& json) {
        if (json.spelling() == "true" || json.spelling() == "false")
            place = json.spelling() == "true";
        else if (!json.isNull())
            refuse(json, "true or false");
    };
    Field field = single({}, [&place] { return Json(place); }, set);
    field.editor = Field::Editor::Switch;
    field.wordCount = 0;
    field.arguments = [&place](const std::string& flag) { return Words{place ? flag : flag + "=false"}; };
    return field;
}

Field text(std::optional<std::string>& place, std::string valueName) {
    return single(
        std::move(valueName), [&place] { return Json(place); },
        [&place](const Json& json) { place = json.maybe(&Json::text); });
}

Field choice(Words names, std::function<std::optional<std::size_t>()> get,
             std::function<void(std::optional<std::size_t>)> set) {
    Field field = single(
        {}, [names, get = std::move(get)] { return get() ? Json(names[*get()]) : Json(); },
        [names, set = std::move(set)](const Json& json) {
            if (const auto found = std::ranges::find(names, json.spelling()); found != names.end())
                set(found - names.begin());
            else if (json.spelling().empty())
                set(std::nullopt);
            else
                refuse(json, "one of " + join(names, ", "));
        });
    field.editor = Field::Editor::Choice;
    field.choices = std::move(names);
    return field;
}

Field texts(Words& place, std::string valueName) {
    const auto get = [&place] {
        std::vector<Words> items(place.size());
        std::ranges::transform(place, items.begin(), [](const std::string& item) { return Words{item}; });
        return items;
    };
    return list(1, std::move(valueName), get, [&place](const std::vector<Words>& items) {
        place.clear();
        for (const Words& item : items)
            place.push_back(item[0]);
    });
}

Field pairs(std::vector<std::pair<std::string, std::string>>& place, std::string valueName) {
    const auto get = [&place] {
        std::vector<Words> items(place.size());
        std::ranges::transform(place, items.begin(), [](const auto& item) { return Words{item.first, item.second}; });
        return items;
    };
    return list(2, std::move(valueName), get, [&place](const std::vector<Words>& items) {
        place.clear();
        for (const Words& item : items)
            place.emplace_back(item[0], item[1]);
    });
}

Field hidden(Field field) {
    field.editor = Field::Editor::None;
    return field;
}

} // namespace ts::field
