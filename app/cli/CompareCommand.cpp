#include "app/cli/Commands.h"

#include "app/cli/Terminal.h"
#include "core/compare/ComparisonReport.h"
#include "core/cpu/Parallel.h"

#include <algorithm>

namespace ts::cli {
namespace {

/// Opens two dumps side by side. If both are bad, the first one's error is thrown.
std::array<DumpPtr, 2> openBoth(const std::array<std::string, 2>& paths, const CommonArguments& common) {
    const RawOptions raw = parseRawOptions(common.dtype, common.shape);
    const ProgressLine progress("Opening");
    std::array<DumpPtr, 2> dumps;
    std::array<std::exception_ptr, 2> errors;
    parallelFor(paths.size(), [&](std::size_t side) {
        try {
            dumps[side] = openDump(paths[side], raw, side == 0 ? progress.control() : Control());
        } catch (const std::exception&) {
            errors[side] = std::current_exception();
        }
    });
    for (const std::exception_ptr& error : errors)
        if (error)
            std::rethrow_exception(error);
    return dumps;
}

CompareOptions optionsOf(const CompareArguments& arguments) {
    CompareOptions options{.pairing = {.stepOffset = arguments.stepOffset,
                                       .perRank = arguments.perRank,
                                       .concatenatesSteps = arguments.concatSteps},
                           .measuring = arguments.measuring,
                           .strict = arguments.strict};
    if (!arguments.map.empty())
        options.pairing.map = NameMap::fromFile(arguments.map);
    if (arguments.filter)
        options.pairing.filter.emplace(*arguments.filter, "--filter");
    if (arguments.exclude)
        options.pairing.exclude.emplace(*arguments.exclude, "--exclude");
    for (const auto& [text, side] : arguments.dims)
        options.pairing.dims.push_back(
            DimsRule::parse(text, side, side ? "--" + std::string(keyOf(*side)) + "-dims" : "--dims"));
    options.criteria.everyElementClose = arguments.measuring.rtol || arguments.measuring.atol;
    if (arguments.threshold || options.criteria.everyElementClose)
        options.criteria.threshold = arguments.threshold;
    for (const auto& [names, condition] : arguments.rules)
        options.criteria.rules.emplace_back(names, condition);
    return options;
}

void printTrouble(const Comparison& comparison) {
    std::vector<Problem> errors;
    for (const PairRow& row : comparison.rows)
        if (row.problem)
            errors.push_back(*row.problem);
    std::vector<Problem> warnings = comparison.allWarnings();
    std::erase_if(warnings, [&](const Problem& warning) { return std::ranges::find(errors, warning) != errors.end(); });
    printWarnings(warnings);
    std::ranges::for_each(errors, printError);
}

} // namespace

int runCompare(const CompareArguments& arguments, const CommonArguments& common, Graphics* graphics) {
    const BackendPtr backend = chooseBackend(common);
    CompareOptions options = optionsOf(arguments);
    const auto [baseline, target] = openBoth({arguments.baseline, arguments.target}, common);
    // Left to the end of the process: freeing the index of ten thousand files takes a twentieth of the run.
    static Comparison* kept = nullptr;
    kept = new Comparison(planComparison(baseline, target, std::move(options)));
    Comparison& comparison = *kept;
    const Exports exports(common, comparison.inputs());
    if (!common.png.empty())
        createFolder(common.png);
    measureAll(comparison, *backend, ProgressLine("Comparing").control());
    comparison.warnings = joined(comparison.warnings, backend->warnings());
    printTrouble(comparison);
    if (exports.wanted())
        exports.write({pairTable(comparison.rows), summaryTable(comparison, comparison.rows.size())});
    if (!common.png.empty())
        graphics->drawFigures(comparison, common.png, *backend, ProgressLine("Drawing").control());
    print(common.json ? comparisonJson(comparison) : comparisonText(comparison, wantsColour()));
    return comparison.exitStatus();
}

} // namespace ts::cli
