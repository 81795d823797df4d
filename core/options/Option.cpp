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

std::vector<Problem> loadOptions(const Options& options, const Json& object) {
    std::vector<Problem> problems;
    for (const Option& option : options) {
        try {
            if (!option.key.empty() && object.has(option.key))
                option.field.set(object[option.key]);
        } catch (const Error& error) {
            problems.push_back({.place = option.key, .cause = error.problem().cause});
        } catch (const Json::Misfit&) {
            problems.push_back({.place = option.key, .cause = "it is of the wrong type"});
        }
    }
    return problems;
}

} // namespace ts
