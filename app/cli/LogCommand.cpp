#include "app/cli/Commands.h"

#include "app/cli/Terminal.h"
#include "core/logs/LogPath.h"

#include <algorithm>
#include <csignal>
#include <deque>
#include <filesystem>

#include <unistd.h>

namespace ts::cli {
namespace {

using logs::Runs;

std::vector<logs::Picture> drawPictures(const Runs& runs, const LogArguments& arguments, const CommonArguments& common,
                                        Graphics* graphics) {
    std::vector<logs::Picture> pictures;
    const std::vector<logs::Figure> figures =
        common.wantsPictures() ? logs::figuresOf(runs.runs, arguments.figures) : std::vector<logs::Figure>();
    for (const std::string& prefix : {common.png.empty() ? "" : common.png + "/", common.picturePrefix}) {
        if (prefix.empty())
            continue;
        if (const std::filesystem::path folder = std::filesystem::path(prefix + "x").parent_path(); !folder.empty())
            createFolder(folder);
        for (const logs::Figure& figure : figures) {
            pictures.push_back({figure.name, prefix + figure.name + ".png"});
            graphics->drawCurves(figure, runs, arguments.report, pictures.back().file);
        }
    }
    return pictures;
}

/// Prints what is new once a second, until Ctrl-C.
[[noreturn]] void follow(std::deque<logs::LogPath>& paths, std::vector<std::shared_ptr<const Runs>> latest,
                         const LogArguments& arguments, std::vector<Problem> said) {
    const auto sayOnce = [&said](const Problem& problem) {
        if (std::ranges::count(said, problem) == 0)
            printWarnings({said.emplace_back(problem)});
    };
    while (true) {
        ::sleep(1);
        for (std::size_t i = 0; i < paths.size(); ++i) {
            std::shared_ptr<const Runs> now = latest[i];
            try {
                now = paths[i].update();
            } catch (const Error& error) { // it may be in the middle of being rewritten
                sayOnce(error.problem());
            }
            if (now == latest[i])
                continue;
            const Runs selected = logs::selectSeries(*now, arguments.series, false);
            std::ranges::for_each(selected.warnings, sayOnce);
            print(logs::newsText(std::exchange(latest[i], now)->runs, selected.runs));
        }
    }
}

} // namespace

int runLog(const LogArguments& arguments, const CommonArguments& common, Graphics* graphics) {
    if (!arguments.labels.empty() && arguments.labels.size() != arguments.paths.size())
        throw Error({.place = "--label", .cause = "give it once for each PATH, or not at all"});
    chooseBackend(common);
    logs::ReadOptions options = arguments.reading;
    std::ranges::transform(arguments.patterns, std::back_inserter(options.patterns), logs::linePattern);

    std::deque<logs::LogPath> paths;
    std::vector<std::shared_ptr<const Runs>> latest;
    Runs all;
    for (std::size_t i = 0; i < arguments.paths.size(); ++i) {
        paths.emplace_back(arguments.paths[i],
                           arguments.labels.empty() ? std::nullopt : std::optional(arguments.labels[i]), options);
        all.append(*latest.emplace_back(paths.back().update(ProgressLine("Reading").control())));
    }
    all = logs::selectSeries(std::move(all), arguments.series, true);
    const Exports exports(common, all.files);
    printWarnings(all.warnings);
    const logs::OutputOptions& report = arguments.report;
    if (exports.wanted())
        exports.write({report.points ? logs::pointTable(all.runs, report.smoothing) : logs::seriesTable(all.runs),
                       logs::occurrenceTable(all.runs, logs::occurrencesOf(all.runs, report.tolerance))});
    const std::vector<logs::Picture> pictures = drawPictures(all, arguments, common, graphics);
    if (options.following) // from here on nothing is half-written
        std::signal(SIGINT, [](int) { std::_Exit(0); });
    if (common.json)
        logs::writeLogJson(all, report, pictures, print);
    else
        print(logs::logText(all, report, wantsColour()));
    if (options.following)
        follow(paths, std::move(latest), arguments, all.warnings);
    return 0;
}

} // namespace ts::cli
