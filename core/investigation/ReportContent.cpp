#include "core/investigation/ReportContent.h"

#include "core/accuracy/AccuracyOutput.h"
#include "core/base/Text.h"
#include "core/compare/ComparisonOutput.h"
#include "core/compare/Remarks.h"
#include "core/investigation/TensorWork.h"

#include "core/anatomy/Headline.h"
#include <algorithm>
#include <filesystem>

namespace ts {
namespace {

SourceKind kindOfPage(std::string_view page, const Results& results) {
    if (page == "curves" || page == "trace")
        return page == "curves" ? SourceKind::TrainingLog : SourceKind::Trace;
    if (page == "accuracy" && results.accuracy && !results.accuracy->lineup().isOfDumps())
        return SourceKind::PrecisionLogs;
    return results.saved ? SourceKind::Result : SourceKind::Dump;
}

void reportInputs(Report& report, const SourceList& sources) {
    for (const OpenSource* source : sources.byRole()) {
        const std::vector<std::string> files = source->result ? Words{source->path} : source->files();
        std::uint64_t bytes = 0;
        for (const std::string& file : files) {
            std::error_code gone;
            const std::uintmax_t size = std::filesystem::file_size(file, gone);
            bytes += gone ? 0 : size;
        }
        report.facts.emplace_back(
            !source->role                    ? "Input"
            : source->role == Role::Baseline ? "Baseline"
                                             : "Target",
            source->path + " (" +
                (source->isOpen() ? counted(std::ssize(files), "file") + ", " + byteSize(bytes) : "not read") + ")" +
                (source->step ? ", step " + std::to_string(*source->step) : ""));
    }
}

/// Those that are not at their defaults, and those that a verdict always rests on.
void reportOptions(Report& report, Requests requests, const Results& results) {
    if (results.saved) { // it was measured and is judged by its own request, of which only some rows may be wanted
        const CompareRequest given = std::exchange(requests.compare, results.comparison->options.request);
        requests.compare.filter = given.filter ? given.filter : requests.compare.filter;
        requests.compare.exclude = given.exclude ? given.exclude : requests.compare.exclude;
    }
    Requests usual = Requests::usual();
    if (results.comparison) {
        requests.compare.threshold = results.comparison->options.criteria.threshold;
        usual.compare.judgesByCause = !requests.compare.judgesByCause;
    }
    if (results.accuracy)
        usual.accuracy.lossScale = 0;
    for (const ChangedOption& option : changedOptions(requests, usual))
        for (const std::string_view line : split(option.text, "\n"))
            if (!trimmed(line).empty())
                report.facts.emplace_back(option.title, line);
}

void reportComparison(Report& report, const std::vector<Note>& notes, const Results& results) {
    if (!results.anatomy)
        return;
    const Roster& roster = results.roster;
    report.headline = headlineOf(roster, *results.anatomy);
    report.tables.push_back(
        annotated(roster.table(), notes, "compare", [&](std::size_t row) { return roster.rows()[row].label(); }));
    report.foldedTables.push_back(results.anatomy->tree.foldedTable(roster));
    if (results.inspection && !results.inspection->dump->plain.empty())
        report.tables.push_back(plainTable(results.inspection->dump));
    if (!results.comparison)
        return;
    const Comparison& comparison = *results.comparison;
    const Summary summary = comparison.summary();
    report.findings.emplace_back("Verdict",
                                 summary.text() + (comparison.options.request.strict && summary.unmatched > 0
                                                       ? "; with --strict, an unmatched tensor is a difference"
                                                       : ""));
    if (const std::string verdict = comparison.verdict(); !verdict.empty())
        report.findings.emplace_back(comparison.origin() || comparison.exitStatus() != 0 ? "Origin" : "Diagnosis",
                                     trimmed(verdict + " " + comparison.caveat()));
    if (const std::optional<std::size_t> origin = comparison.origin()) {
        for (const Hint& hint : comparison.rows[*origin].hints)
            report.findings.emplace_back("Hint", hint.text);
        report.findings.emplace_back("Evidence", evidenceOf(comparison.rows[*origin]));
        report.findings.emplace_back("What to check", adviceOn(comparison.rows[*origin], *results.anatomy));
    }
    for (const std::string& remark : remarksOn(comparison.rows))
        report.findings.emplace_back("Remark", remark);
    if (!comparison.plainDifferences.empty()) {
        report.findings.emplace_back("Plain values", comparison.plainVerdict() + ". The first is " +
                                                         comparison.plainDifferences.front().text());
        report.tables.push_back(plainDifferenceTable(comparison.plainDifferences));
    }
}

void reportRanking(Report& report, const std::vector<Note>& notes, const Results& results) {
    if (!results.ranking)
        return;
    if (results.rotated != Baseline)
        report.facts.emplace_back("Rotated", results.rotated == Target ? "the target" : "target − baseline");
    Table table = rankingTable(results.ranking);
    table.rows = rankedRows(*results.ranking);
    if (!table.rows.empty())
        report.tables.push_back(
            annotated(table, notes, "rotate", [&](std::size_t row) { return (*results.ranking)[row].name; }));
    if (results.rotation)
        report.findings.emplace_back("Rotation", results.rotation->name + ": " + gainText(*results.rotation));
    if (results.rotatedValues)
        report.findings.emplace_back("Rotation", valuesText(*results.rotatedValues));
}

void reportAccuracy(Report& report, const Investigation& investigation, const AccuracyPtr& accuracy) {
    if (!accuracy)
        return;
    std::optional<std::size_t> first;
    for (const WorkerRows& worker : accuracy->lineup().workers)
        first = first ? first : accuracy->summary(worker).firstNonFinite;
    report.findings.emplace_back("Accuracy", exactText(nonFiniteVerdict(*accuracy, first)));
    Table table = accuracyTable(accuracy);
    table.rows = accuracy->listedRows(investigation.requests.accuracy.abnormalOnly);
    report.tables.push_back(annotated(std::move(table), investigation.notes, "accuracy",
                                      [&](std::size_t row) { return accuracy->rows()[row].label(); }));
}

void reportRuns(Report& report, const Investigation& investigation, const Results& results) {
    const std::vector<logs::Run>& runs = results.runs.runs;
    if (runs.empty())
        return;
    const Cell verdict = verdictOf(runs, results.occurrences);
    report.findings.emplace_back("Curves", exactText(verdict));
    if (report.headline.isEmpty())
        report.headline = verdict;
    report.tables.push_back(annotated(occurrenceTable(runs, results.occurrences), investigation.notes, "curves",
                                      [&](std::size_t row) { return stepSubject(results.occurrences[row].x); }));
    report.tables.push_back(seriesTable(runs));
    if (const logs::OutputOptions& output = investigation.requests.log.output; output.points)
        report.tables.push_back(pointTable(runs, output.smoothing));
}

void reportBreakdown(Report& report, const traces::Breakdown& breakdown) {
    if (breakdown.studies.empty())
        return;
    report.findings.emplace_back("Trace", breakdown.headline());
    for (Table& table : breakdown.sheets()) {
        table.name.insert(0, "Trace ");
        if (!table.rows.empty())
            report.tables.push_back(std::move(table));
    }
}

} // namespace

Report reportOf(const Investigation& investigation, const SourceList& sources, const Results& results,
                const std::optional<SavedWorkspace>& workspace, const std::string& path) {
    Report report{.title = sources.titleOf(sources.leadingKind(kindOfPage(investigation.page, results)))};
    report.order = investigation.report.order;
    report.dropped = investigation.report.dropped;
    reportInputs(report, sources);
    reportOptions(report, investigation.requests, results);
    const Recipe recipe = recipeOf(investigation, sources, workspace, path);
    report.facts.emplace_back("Command", recipe.command);
    if (!recipe.omissions.empty())
        report.facts.emplace_back("Not in the command",
                                  join(recipe.omissions, "; ") + ". A report of a workspace that is saved has them.");
    report.facts.emplace_back("Version", "Tensorscope " TENSORSCOPE_VERSION);
    for (const Problem& problem : results.warnings)
        report.facts.emplace_back("Warning", problem.text());
    if (!investigation.notes.empty())
        report.tables.push_back(notesTable(investigation.notes));
    reportComparison(report, investigation.notes, results);
    reportRanking(report, investigation.notes, results);
    reportAccuracy(report, investigation, results.accuracy);
    reportRuns(report, investigation, results);
    reportBreakdown(report, results.breakdown);
    if (report.headline.isEmpty() && !report.findings.empty())
        report.headline = report.findings.front().second;
    return report;
}

} // namespace ts
