#include "core/options/Option.h"

namespace ts {

void applyDefaults(const Options& options) {
    for (const Option& option : options)
        if (!option.byDefault.empty())
            option.field.setText(option.byDefault);
}

void saveOptions(const Options& options, Json& object) {
    for (const Option& option : options)
        if (!option.key.empty())
            object.set(option.key, option.field.get());
}

std::vector<Problem> loadOptions(const Options& options, const Json& object, const std::function<void()>& check) {
    std::vector<Problem> problems;
    for (const Option& option : options) {
        const Json before = option.field.get();
        if (option.key.empty() || !object.has(option.key) || object[option.key] == before)
            continue;
        const auto refuse = [&](const std::string& cause) {
            option.field.set(before);
            problems.push_back({.place = option.key, .cause = cause});
        };
        try {
            option.field.set(object[option.key]);
            check();
        } catch (const Error& error) {
            refuse(error.problem().cause);
        } catch (const Json::Misfit&) {
            refuse("it is of the wrong type");
        }
    }
    return problems;
}

} // namespace ts
