#include "app/cli/Commands.h"

#include "app/cli/Terminal.h"
#include "core/logs/LogPath.h"

#include <algorithm>
#include <csignal>
#include <filesystem>

#include <unistd.h>

namespace ts::cli {
namespace {

using logs::Runs;

/// It claims all their paths before it draws the first.
std::vector<logs::Picture> drawPictures(const Runs& runs, const Invocation& invocation, OutputGuard& guard) {
    const CommonArguments& common = invocation.common;
    const logs::LogRequest& request = invocation.investigation.requests.log;
    std::vector<logs::Picture> pictures;
    std::vector<Destination> files;
    const std::vector<logs::Figure> figures =
        common.wantsPictures() ? logs::figuresOf(runs.runs, request.figures) : std::vector<logs::Figure>();
    const std::vector<logs::Occurrence> occurrences =
        figures.empty() ? std::vector<logs::Occurrence>() : logs::occurrencesOf(runs.runs, request.output.tolerance);
    const std::optional<Destination> oneFile = guard.claimIfGiven(namesVectorFile(common.png) ? common.png : "");
    for (const std::string& prefix : {common.png.empty() || oneFile ? "" : common.png + "/", common.picturePrefix}) {
        if (prefix.empty())
            continue;
        if (const std::filesystem::path folder = std::filesystem::path(prefix + "x").parent_path(); !folder.empty())
            guard.claimFolder(folder);
        for (const logs::Figure& figure : figures) {
            pictures.push_back({figure.name, prefix + figure.name + ".png"});
            files.push_back(guard.claim(pictures.back().file));
        }
    }
    const double smoothing = request.output.smoothing.value_or(0);
    for (std::size_t at = 0; at < files.size(); ++at)
        invocation.graphics->drawCurves({&figures[at % figures.size()], 1}, occurrences, smoothing, files[at]);
    if (oneFile) {
        invocation.graphics->drawCurves(figures, occurrences, smoothing, *oneFile);
        for (const logs::Figure& figure : figures)
            pictures.push_back({figure.name, common.png});
    }
    return pictures;
}

/// Prints what is new once a second, until Ctrl-C.
[[noreturn]] void follow(std::vector<OpenSource> sources, const Words& series, std::vector<Problem> said) {
    const auto sayOnce = [&said](const Problem& problem) {
        if (std::ranges::count(said, problem) == 0)
            printWarnings({said.emplace_back(problem)});
    };
    while (true) {
        ::sleep(1);
        for (OpenSource& source : sources) {
            std::shared_ptr<const Runs> now = source.runs;
            try {
                now = source.logReader->update();
            } catch (const Error& error) { // it may be in the middle of being rewritten
                sayOnce(error.problem());
            }
            if (now == source.runs)
                continue;
            const Runs selected = logs::selectSeries(*now, series, false);
            std::ranges::for_each(selected.warnings, sayOnce);
            print(logs::newsText(std::exchange(source.runs, now)->runs, selected.runs));
        }
    }
}

} // namespace

int runLog(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const logs::LogRequest& request = invocation.investigation.requests.log;
    request.requireLabelsFor(invocation.investigation.sources.size());
    chooseBackend(common);
    OutputGuard guard = invocation.outputGuard();
    const Exports exports(common, guard);
    logs::ReadOptions options = request.reading.options();
    options.following = invocation.arguments.follows;
    std::vector<OpenSource> sources;
    Runs all;
    for (const Source& source : invocation.investigation.sources) {
        const auto label = request.labels.empty() ? std::nullopt : std::optional(request.labels[sources.size()]);
        all.append(*sources.emplace_back(openRuns(source, label, options, ProgressLine("Reading").control())).runs);
    }
    all = logs::selectSeries(std::move(all), request.series, true);
    guard.addInputs(all.files);
    printWarnings(all.warnings);
    const std::vector<logs::Picture> pictures = drawPictures(all, invocation, guard);
    const logs::OutputOptions& output = request.output;
    if (exports.wanted())
        exports.write({output.points ? logs::pointTable(all.runs, output.smoothing) : logs::seriesTable(all.runs),
                       logs::occurrenceTable(all.runs, logs::occurrencesOf(all.runs, output.tolerance))});
    if (options.following) // from here on nothing is half-written
        std::signal(SIGINT, [](int) { std::_Exit(0); });
    if (common.json)
        logs::writeLogJson(all, output, pictures, print);
    else
        print(logs::logText(all, output, wantsColour()));
    if (options.following)
        follow(std::move(sources), request.series, all.warnings);
    return 0;
}

} // namespace ts::cli
