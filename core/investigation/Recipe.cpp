#include "core/investigation/Recipe.h"

#include "core/base/Text.h"

#include "core/dumps/Formats.h"
#include <algorithm>

namespace ts {
namespace {

std::string forShell(std::string_view word) {
    if (!word.empty() && word.find_first_of(" \t\n!\"#$&'()*;<>?[\\]^`{|}~") == std::string_view::npos)
        return std::string(word);
    std::string quoted = "'";
    for (const char c : word)
        quoted += c == '\'' ? R"('\'')" : std::string(1, c);
    return quoted + "'";
}

bool flagsLeadFrom(const Investigation& saved, const Investigation& now) {
    return saved.sources == now.sources &&
           std::ranges::none_of(changedOptions(now.requests, saved.requests), &Words::empty, &ChangedOption::arguments);
}

/// What a report takes from the pages.
Json viewsThatCount(const Investigation& investigation, const SourceList& sources) {
    const Json& views = investigation.views;
    return Json::list(
        {views["rotate"]["source"].asInteger().value_or(0), sources.withRuns().empty() ? Json() : views["curves"],
         sources.traceHolder(Role::Baseline) || sources.traceHolder(Role::Target) ? views["trace"] : Json()});
}

/// The paths take their roles from their order, so the labels of the curves are put in that order too.
Words pathsByRole(const SourceList& sources, Words& labels) {
    const std::vector<const OpenSource*> labelled = sources.withRuns();
    Words paths;
    Words reordered;
    for (const OpenSource* source : sources.byRole()) {
        paths.push_back(source->path);
        if (source->runs && labels.size() == labelled.size())
            reordered.push_back(labels[std::ranges::find(labelled, source) - labelled.begin()]);
    }
    labels = std::move(reordered);
    return paths;
}

/// One dtype and shape serve all the paths of a command.
void addRawOptions(const std::vector<Source>& sources, Words& words, Words& omissions) {
    const auto first = std::ranges::find_if(sources, [](const Source& source) { return source.raw.dtype.has_value(); });
    if (first == sources.end())
        return;
    words.insert(words.end(), {"--dtype", first->raw.dtypeText()});
    if (const std::string shape = first->raw.shapeText(); !shape.empty())
        words.push_back("--shape=" + shape);
    if (std::ranges::any_of(sources,
                            [&](const Source& source) { return source.raw.dtype && source.raw != first->raw; }))
        omissions.emplace_back("the other dtypes and shapes");
}

} // namespace

Recipe recipeOf(const Investigation& investigation, const SourceList& sources,
                const std::optional<SavedWorkspace>& workspace, const std::string& reportPath) {
    Recipe recipe;
    Investigation start;
    Requests requests = investigation.requests;
    Words words;
    if (workspace && flagsLeadFrom(workspace->investigation, investigation)) {
        start = workspace->investigation;
        words = {workspace->path};
    } else {
        words = pathsByRole(sources, requests.log.labels);
        addRawOptions(investigation.sources, words, recipe.omissions);
        if (std::ranges::any_of(investigation.sources, [](const Source& source) { return source.step.has_value(); }))
            recipe.omissions.emplace_back("the steps that are chosen");
    }
    for (const ChangedOption& option : changedOptions(requests, start.requests)) {
        words.insert(words.end(), option.arguments.begin(), option.arguments.end());
        if (option.arguments.empty())
            recipe.omissions.push_back("the " + lowerCase(option.title));
    }
    if (investigation.notes != start.notes)
        recipe.omissions.emplace_back("the notes");
    if (investigation.report != start.report)
        recipe.omissions.emplace_back("the views that were added, and the order of the sections");
    if (viewsThatCount(investigation, sources) != viewsThatCount(start, sources))
        recipe.omissions.emplace_back("what the pages have in view");
    std::ranges::transform(words, words.begin(), forShell);
    recipe.command = "tensorscope report " + join(words, " ") + " -o report." + extensionOf(reportPath);
    return recipe;
}

} // namespace ts
