#include "core/logs/LogRequest.h"

#include "core/options/Fields.h"

#include <algorithm>
#include <cmath>

namespace ts::logs {

Options optionsOf(LogRequest& request) {
    using namespace ts::field;
    LogRequest::Reading& reading = request.reading;
    return {
        {"--label", "labels", "Labels", texts(request.labels, "NAME"), "A name for each PATH, in order"},
        {"--series", "series", "Only these series", texts(request.series, "NAME"),
         "Only these series; * matches any text"},
        {"--pattern", "patterns", "Line formats", texts(reading.patterns, "REGEX"),
         "Your own line format, with groups named step, epoch and the metrics"},
        {"--points", "points", "Every point", toggle(request.output.points), "Add every point to the output"},
        {"--smooth", "smooth", "Smoothing",
         number(request.output.smoothing, "W", "a number from 0 to below 1",
                [](double weight) { return weight >= 0 && weight < 1; }),
         "TensorBoard's smoothing"},
        {"--rtol", "rtol", "Relative tolerance of curves", fromZero(request.output.tolerance.rtol, "R"),
         "Two runs part where |b - a| > atol + rtol * |a|", "0.01"},
        {"--atol", "atol", "Absolute tolerance of curves", fromZero(request.output.tolerance.atol, "A"),
         "The atol of that test", "0"},
        {"--keep-all", "keep_all", "Keep all points", toggle(reading.keepAll), "Drop nothing at a restart"},
        {"--first-epoch", "first_epoch", "First epoch",
         number(reading.firstEpoch, "E", "a number", [](double epoch) { return !std::isnan(epoch); }),
         "Leave out the rows of earlier epochs"},
        {"--eval-edge", "eval_edge", "Evaluation edge", fromZero(reading.evalEdge, "N"),
         "The edge of OpenPifPaf's evaluation files", "641"},
        {"--no-share-y", "no_share_y", "Own y axes", toggle(request.figures.hasOwnYAxes),
         "Give each panel of a grid its own y axis"},
        {"--show-mtl-sigmas", "show_mtl_sigmas", "Sigmas", toggle(request.figures.showSigmas),
         "Draw OpenPifPaf's sigmas too"},
    };
}

ReadOptions LogRequest::Reading::options() const {
    ReadOptions result{.keepAll = keepAll, .firstEpoch = firstEpoch, .evalEdge = evalEdge};
    std::ranges::transform(patterns, std::back_inserter(result.patterns), linePattern);
    return result;
}

void LogRequest::requireLabelsFor(std::size_t sources) const {
    if (!labels.empty() && labels.size() != sources)
        throw Error({.place = "--label", .cause = "give it once for each PATH, or not at all"});
}

} // namespace ts::logs
