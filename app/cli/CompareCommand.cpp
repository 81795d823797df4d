#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/compare/ComparisonOutput.h"
#include "core/compare/FigureData.h"
#include "core/investigation/TensorWork.h"
#include "core/results/Launchers.h"
#include "core/results/Shards.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts::cli {
namespace {

using results::SavedResult;

/// All that `compare` and `merge` write.
class Outputs {
public:
    /// Refuses a bad path before the work.
    Outputs(const Arguments& saving, const CommonArguments& common, OutputGuard& guard)
        : m_saving(saving), m_common(common), m_exports(common, guard), m_result(guard.claimIfGiven(saving.save)),
          m_map(guard.claimIfGiven(saving.saveMap)) {}

    /// Their names come from the rows, which need not be measured yet.
    void claimFigures(const std::vector<PairRow>& rows, OutputGuard& guard) {
        if (m_common.png.empty())
            return;
        if (namesVectorFile(m_common.png))
            return m_figures.push_back(guard.claim(m_common.png));
        guard.claimFolder(m_common.png);
        for (std::size_t row = 0; row < rows.size(); ++row)
            m_figures.push_back(guard.claim(m_common.png + "/" + figureFileName(row, rows[row].name)));
        m_figures.push_back(guard.claim(m_common.png + "/per_token.png"));
    }

    int write(SavedResult& result, const Backend& backend, Graphics* graphics) const {
        const Comparison& comparison = result.comparison;
        const auto [errors, warnings] = comparison.trouble();
        printWarnings(warnings);
        std::ranges::for_each(errors, printError);
        if (m_result) {
            results::addHeatmaps(result, std::uint64_t{m_saving.budgetMib} << 20U, ProgressLine("Pooling").control());
            OutputFile file(*m_result);
            results::writeResult(file, result);
        }
        if (m_map)
            writeWholeFile(*m_map, mapOfRows(comparison.rows));
        if (m_exports.wanted())
            m_exports.write({pairTable(comparison.rows), summaryTable(comparison, comparison.rows.size())});
        if (!m_common.png.empty())
            graphics->drawFigures(comparison, m_figures, backend, ProgressLine("Drawing").control());
        print(m_common.json ? comparisonJson(comparison) : comparisonText(comparison, wantsColour()));
        return comparison.exitStatus();
    }

private:
    const Arguments& m_saving;
    const CommonArguments& m_common;
    Exports m_exports;
    std::optional<Destination> m_result;
    std::optional<Destination> m_map;
    std::vector<Destination> m_figures;
};

int runShard(SavedResult part, const results::ShardChoice& shard, const Invocation& invocation, OutputGuard& guard,
             const Backend& backend) {
    const CommonArguments& common = invocation.common;
    const Arguments& arguments = invocation.arguments;
    guard.claimFolder(arguments.save);
    shard.applyTo(part, arguments.save);
    results::keepShare(part);
    const std::string path = results::partPath(arguments.save, *part.shard);
    const bool isSkipped = results::isFinished(path, part);
    if (Comparison& comparison = part.comparison; !isSkipped) {
        const Destination destination = guard.claim(path);
        measureRows(comparison, backend, ProgressLine("Comparing").control());
        findOwnHints(comparison.rows, comparison.findings.kind, ProgressLine("Diagnosing").control());
        results::addHistograms(part, backend, ProgressLine("Counting").control());
        comparison.warnings = joined(comparison.warnings, backend.warnings());
        OutputFile file(destination);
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
    const std::optional<results::ShardChoice> shard =
        arguments.shard.empty() ? std::nullopt : std::optional(results::ShardChoice(arguments.shard));
    std::vector<OpenSource> dumps = openDumps(invocation.investigation.sources);
    invocation.chooseStep(dumps, invocation.investigation.requests.compare.stepOffset);
    Comparison planned = planComparison(dumps.front(), dumps.back(), invocation.investigation.requests.compare);
    OutputGuard guard = invocation.outputGuard();
    guard.addInputs(planned.inputs());
    const bool saves = !arguments.save.empty() || shard;
    // Left to the end of the process: freeing the index of ten thousand files takes a twentieth of the run.
    static SavedResult* result = nullptr;
    result = new SavedResult(saves ? results::startResult(std::move(planned), common.dtype, common.shape)
                                   : SavedResult{.comparison = std::move(planned)});
    if (shard)
        return runShard(std::move(*result), *shard, invocation, guard, *backend);
    Comparison& comparison = result->comparison;
    Outputs outputs(arguments, common, guard);
    outputs.claimFigures(comparison.rows, guard);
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
    OutputGuard guard = invocation.outputGuard();
    Outputs outputs(arguments, common, guard);
    SavedResult result = results::mergeParts(*arguments.first, guard, ProgressLine("Merging").control());
    outputs.claimFigures(result.comparison.rows, guard);
    return outputs.write(result, *backend, invocation.graphics);
}

} // namespace ts::cli
