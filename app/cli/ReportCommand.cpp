#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/investigation/Workspace.h"
#include "core/json/JsonWriter.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts::cli {

int runReport(const Invocation& invocation) {
    const Investigation& investigation = invocation.investigation;
    const std::string& path = invocation.arguments.out;
    const BackendPtr backend = chooseBackend(invocation.common);
    OutputGuard guard = invocation.outputGuard();
    const Destination out = guard.claim(path);
    reportFormatOf(path);

    const SourceList sources =
        SourceList::read(investigation.sources, !invocation.workspace, investigation.requests.log.reading.options(),
                         ProgressLine("Opening").control());
    if (sources.all().empty() || std::ranges::any_of(sources.all(), &OpenSource::failure)) {
        for (const OpenSource& source : sources.all())
            printWarnings(source.problems);
        throw Error({.file = path, .cause = "it was not written, as an input could not be read"});
    }
    sources.spareIn(guard);

    Results results = resultsOf(investigation, sources, backend, ProgressLine("Analysing").control(),
                                {.warnings = invocation.warnings});
    const Requests before = invocation.workspace ? invocation.workspace->investigation.requests : Requests::usual();
    for (const ChangedOption& option : changedOptions(investigation.requests, before))
        if (!results.has(option.command) && !option.arguments.empty())
            results.warnings.push_back({.place = option.arguments.front(),
                                        .cause = "it has no effect, as it is an option of '" +
                                                 std::string(option.command) + "', which has no input here"});
    printWarnings(results.warnings);
    const Recipe recipe = recipeOf(investigation, sources, invocation.workspace, path);
    const std::optional<Destination> workspace = guard.claimIfGiven(recipe.newWorkspace);
    const Report report = reportOf(investigation, sources, results, recipe);
    invocation.graphics->writeReport(report, investigation, sources, results, backend, out);
    if (workspace)
        writeWholeFile(*workspace, workspaceText(investigation, workspace->path()));

    JsonWriter json;
    json.object([&] {
        json.field("file", path);
        json.field("headline", exactText(report.headline));
        json.key("findings").array(report.findings, [&](const auto& line) {
            json.array(std::array{line.first, line.second});
        });
        json.warnings(results.warnings);
    });
    std::string text;
    for (const auto& [item, finding] : report.findings)
        text += item + ": " + printable(finding) + "\n";
    print(invocation.common.json ? json.finish() : text);
    return 0;
}

} // namespace ts::cli
