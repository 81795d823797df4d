#include "core/investigation/Recipe.h"

#include "core/base/Text.h"
#include "core/dumps/Formats.h"

#include <algorithm>

namespace ts {
namespace {

std::string forShell(std::string_view word) {
    if (!word.empty() && word.find_first_of(" \t\n!\"#$&'()*;<>?[\\]^`{|}~") == std::string_view::npos)
        return std::string(word);
    return "'" + withReplaced(std::string(word), "'", R"('\'')") + "'";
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

/// The words that follow `words`, which open `start`. Nothing if no flags lead from there to the same report.
std::optional<Words> withFlags(Words words, const Investigation& start, const Investigation& wanted,
                               const SourceList& sources) {
    if (wanted.notes != start.notes || wanted.report != start.report ||
        viewsThatCount(wanted, sources) != viewsThatCount(start, sources))
        return std::nullopt;
    for (const ChangedOption& option : changedOptions(wanted.requests, start.requests)) {
        if (option.arguments.empty())
            return std::nullopt;
        words.insert(words.end(), option.arguments.begin(), option.arguments.end());
    }
    return words;
}

std::optional<Words> wordsFromSources(Investigation wanted, const SourceList& sources) {
    Words words = pathsByRole(sources, wanted.requests.log.labels);
    const RawOptions* raw = nullptr; // one dtype and shape serve all the paths of a command
    for (const Source& source : wanted.sources) {
        if (source.step || (source.raw.dtype && raw && source.raw != *raw))
            return std::nullopt;
        raw = source.raw.dtype ? &source.raw : raw;
    }
    if (raw)
        words.insert(words.end(), {"--dtype", raw->dtypeText()});
    if (raw && !raw->shapeText().empty())
        words.push_back("--shape=" + raw->shapeText());
    return withFlags(std::move(words), {}, wanted, sources);
}

} // namespace

Recipe recipeOf(const Investigation& investigation, const SourceList& sources,
                const std::optional<SavedWorkspace>& workspace, const std::string& reportPath) {
    Recipe recipe;
    const std::string saved = workspace ? absolutePath(workspace->path) : "";
    std::optional<Words> words = workspace && workspace->investigation.sources == investigation.sources
                                     ? withFlags({saved}, workspace->investigation, investigation, sources)
                                     : std::nullopt;
    if (!words)
        words = wordsFromSources(investigation, sources);
    if (!words) {
        // The open workspace may be that of an earlier report, and is an input like any other.
        const std::string stem = absolutePath(reportPath);
        recipe.newWorkspace = stem + (stem + ".tensorscope" == saved ? ".2" : "") + ".tensorscope";
        words = Words{recipe.newWorkspace};
    }
    std::ranges::transform(*words, words->begin(), forShell);
    recipe.command = "tensorscope report " + join(*words, " ") + " -o report." + extensionOf(reportPath);
    return recipe;
}

} // namespace ts
