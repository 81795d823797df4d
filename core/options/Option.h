#pragma once

#include "core/base/Error.h"
#include "core/json/Json.h"

namespace ts {

using Words = std::vector<std::string>;

/// How an option's value is typed, edited and stored. It refers to a member of a request, which must outlive it.
/// Whatever changes the value throws an Error, with the cause alone, if it is bad.
struct Field {
    /// The control that the window gives it.
    enum class Editor { None, Switch, Line, Choice, Lines };

    Editor editor = Editor::Line;
    /// For help, as in "--threshold X".
    std::string valueName;
    /// What an empty control of several lines shows, if the name of the value does not say enough.
    std::string prompt;
    Words choices;

    /// As it is stored. Null unsets a value that can be unset.
    std::function<Json()> get;
    std::function<void(const Json&)> set;
    /// As it is edited; empty if it is unset.
    std::function<std::string()> text;
    std::function<void(const std::string&)> setText;

    /// The words after each use of its flag. A switch has none, and takes "true" or "false".
    int wordCount = 1;
    /// Each use of its flag adds an item.
    bool isList = false;
    std::function<void(const Words&)> take;
    /// The words of a command line that give the present value.
    std::function<Words(const std::string& flag)> arguments;
};

/// One option of an analysis. The commands, the window, workspaces, saved results and reports follow from these rows.
///
/// A request's own initial values are what an absent key means in a stored file, so they never change. A default that
/// is to change is changed in `byDefault`.
struct Option {
    /// Empty if the command line sets it through another option.
    std::string flag;
    /// Empty if it is stored as a part of another option.
    std::string key;
    /// Empty if it is shown as a part of another option.
    std::string title;
    Field field;
    std::string help;
    /// As it is edited; empty if that is the request's initial value.
    std::string byDefault;
    /// Further flags, joined by commas. One that starts with "!" turns a switch off.
    std::string otherFlags;
};

using Options = std::vector<Option>;

void applyDefaults(const Options& options);
/// Sets a member of `object` for each.
void saveOptions(const Options& options, Json& object);
/// Passes over keys that are absent or unknown. Returns a problem for each bad value, whose place is its key.
/// A value is bad too if `check` throws an Error once it is set.
std::vector<Problem>
loadOptions(const Options& options, const Json& object, const std::function<void()>& check = [] {});

} // namespace ts
