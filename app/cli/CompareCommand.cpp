#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/compare/ComparisonOutput.h"
#include "core/investigation/TensorWork.h"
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
    Outputs(const Arguments& saving, const CommonArguments& common, const std::vector<std::string>& inputs)
        : m_saving(saving), m_common(common), m_exports(common, inputs), m_inputs(inputs) {
        if (!saving.save.empty())
            OutputFile::check(saving.save, inputs);
        if (!common.png.empty())
            createFolder(common.png);
    }

    int write(SavedResult& result, const Backend& backend, Graphics* graphics) const {
        const Comparison& comparison = result.comparison;
        printTrouble(comparison);
        if (!m_saving.save.empty()) {
            results::addHeatmaps(result, std::uint64_t{m_saving.budgetMib} << 20U, ProgressLine("Pooling").control());
            OutputFile file(m_saving.save, m_inputs);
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
    const Arguments& m_saving;
    const CommonArguments& m_common;
    Exports m_exports;
    std::vector<std::string> m_inputs;
};

int runShard(SavedResult part, results::Shard shard, const Invocation& invocation, const Backend& backend) {
    const CommonArguments& common = invocation.common;
    const Arguments& arguments = invocation.arguments;
    results::keepShare(part, shard);
    createFolder(arguments.save);
    const std::string path = results::partPath(arguments.save, shard);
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

int runCompare(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const Arguments& arguments = invocation.arguments;
    const BackendPtr backend = chooseBackend(common);
    const std::optional<results::Shard> shard =
        arguments.shard.empty() ? std::nullopt : std::optional(results::parseShard(arguments.shard));
    const std::vector<OpenSource> dumps = openDumps(invocation.investigation.sources);
    Comparison planned = planComparison(dumps.front(), dumps.back(), invocation.investigation.requests.compare);
    const bool saves = !arguments.save.empty() || shard;
    // Left to the end of the process: freeing the index of ten thousand files takes a twentieth of the run.
    static SavedResult* result = nullptr;
    result = new SavedResult(saves ? results::startResult(std::move(planned), common.dtype, common.shape)
                                   : SavedResult{.comparison = std::move(planned)});
    if (shard)
        return runShard(std::move(*result), *shard, invocation, *backend);
    Comparison& comparison = result->comparison;
    const Outputs outputs(arguments, common, comparison.inputs());
    measureAll(comparison, *backend, ProgressLine("Comparing").control());
    if (saves)
        results::addHistograms(*result, *backend, ProgressLine("Counting").control());
    comparison.warnings = joined(comparison.warnings, backend->warnings());
    return outputs.write(*result, *backend, invocation.graphics);
}

int runMerge(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const Arguments& arguments = invocation.arguments;
    const BackendPtr backend = chooseBackend(common);
    std::vector<std::string> inputs;
    SavedResult result = results::mergeParts(*arguments.first, inputs, ProgressLine("Merging").control());
    for (const std::string_view side : {"baseline", "target"})
        inputs.push_back(std::filesystem::path(result.folder) / result.request[side].spelling());
    return Outputs(arguments, common, inputs).write(result, *backend, invocation.graphics);
}

} // namespace ts::cli
