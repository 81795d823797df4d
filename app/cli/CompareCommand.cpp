#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/compare/ComparisonOutput.h"
#include "core/results/Shards.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <filesystem>

namespace ts::cli {
namespace {

using results::SavedResult;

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

/// All that `compare` and `merge` write.
class Outputs {
public:
    /// Refuses a bad path before the work.
    Outputs(const SaveArguments& saving, const CommonArguments& common, const std::vector<std::string>& inputs)
        : m_saving(saving), m_common(common), m_exports(common, inputs), m_inputs(inputs) {
        if (!saving.path.empty())
            OutputFile::check(saving.path, inputs);
        if (!common.png.empty())
            createFolder(common.png);
    }

    int write(SavedResult& result, const Backend& backend, Graphics* graphics) const {
        const Comparison& comparison = result.comparison;
        printTrouble(comparison);
        if (!m_saving.path.empty()) {
            results::addHeatmaps(result, std::uint64_t{m_saving.budgetMib} << 20U, ProgressLine("Pooling").control());
            OutputFile file(m_saving.path, m_inputs);
            results::writeResult(file, result);
        }
        if (m_exports.wanted())
            m_exports.write({pairTable(comparison.rows), summaryTable(comparison, comparison.rows.size())});
        if (!m_common.png.empty())
            graphics->drawFigures(comparison, m_common.png, backend, ProgressLine("Drawing").control());
        print(m_common.json ? comparisonJson(comparison) : comparisonText(comparison, wantsColour()));
        return comparison.exitStatus();
    }

private:
    const SaveArguments& m_saving;
    const CommonArguments& m_common;
    Exports m_exports;
    std::vector<std::string> m_inputs;
};

int runShard(const CompareRequest& request, const CompareArguments& arguments, const CommonArguments& common,
             const Backend& backend) {
    const results::Shard shard = results::parseShard(arguments.shard);
    SavedResult part = results::planResult(request, {}, ProgressLine("Opening").control());
    results::keepShare(part, shard);
    createFolder(arguments.saving.path);
    const std::string path = results::partPath(arguments.saving.path, shard);
    const bool isSkipped = results::isFinished(path, part);
    if (Comparison& comparison = part.comparison; !isSkipped) {
        OutputFile::check(path, comparison.inputs());
        measureRows(comparison, backend, ProgressLine("Comparing").control());
        findOwnHints(comparison.rows, ProgressLine("Diagnosing").control());
        results::addHistograms(part, backend, ProgressLine("Counting").control());
        comparison.warnings = joined(comparison.warnings, backend.warnings());
        OutputFile file(path, comparison.inputs());
        results::writeResult(file, part);
    }
    JsonWriter json;
    json.object([&] {
        json.field("part", path);
        json.field("pairs", std::ssize(part.places));
        json.key("skipped").boolean(isSkipped);
        json.warnings({});
    });
    print(common.json ? json.finish()
                      : printable(path) + (isSkipped ? " was finished already\n"
                                                     : ": " + counted(std::ssize(part.places), "pair") + "\n"));
    return 0;
}

} // namespace

int runCompare(const CompareArguments& arguments, const CommonArguments& common, Graphics* graphics) {
    const BackendPtr backend = chooseBackend(common);
    CompareRequest request = static_cast<const CompareRequest&>(arguments);
    request.dtype = common.dtype;
    request.shape = common.shape;
    request.mapText = request.map.empty() ? "" : NameMap::fromFile(request.map).text();
    if (!arguments.shard.empty())
        return runShard(request, arguments, common, *backend);
    const bool saves = !arguments.saving.path.empty();
    // Left to the end of the process: freeing the index of ten thousand files takes a twentieth of the run.
    static SavedResult* result = nullptr;
    result = new SavedResult(saves ? results::planResult(request, {}, ProgressLine("Opening").control())
                                   : SavedResult{.comparison = request.plan({}, ProgressLine("Opening").control())});
    Comparison& comparison = result->comparison;
    const Outputs outputs(arguments.saving, common, comparison.inputs());
    measureAll(comparison, *backend, ProgressLine("Comparing").control());
    if (saves)
        results::addHistograms(*result, *backend, ProgressLine("Counting").control());
    comparison.warnings = joined(comparison.warnings, backend->warnings());
    return outputs.write(*result, *backend, graphics);
}

int runMerge(const MergeArguments& arguments, const CommonArguments& common, Graphics* graphics) {
    const BackendPtr backend = chooseBackend(common);
    std::vector<std::string> inputs;
    SavedResult result = results::mergeParts(arguments.folder, inputs, ProgressLine("Merging").control());
    for (const std::string& dump : {result.request.baseline, result.request.target})
        inputs.push_back(std::filesystem::path(result.folder) / dump);
    return Outputs(arguments.saving, common, inputs).write(result, *backend, graphics);
}

} // namespace ts::cli
