#include "core/investigation/ReportContent.h"

#include "core/accuracy/AccuracyOutput.h"
#include "core/anatomy/Headline.h"
#include "core/base/Text.h"
#include "core/compare/Remarks.h"
#include "core/investigation/Exhibits.h"
#include "core/investigation/ReportParts.h"
#include "core/investigation/WatchReport.h"
#include "core/logs/Labels.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <filesystem>

namespace ts {
namespace {

/// Of the analysis that gives the headline.
SourceKind leadingKindOf(const Results& results) {
    return results.isLedByWatch()       ? SourceKind::Watch
           : results.saved              ? SourceKind::Result
           : results.anatomy            ? SourceKind::Dump
           : !results.runs.runs.empty() ? SourceKind::TrainingLog
           : results.accuracy           ? SourceKind::PrecisionLogs
                                        : SourceKind::Trace;
}

void reportInputs(Report& report, const SourceList& sources, SourceKind leading) {
    Words others;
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
        if (source->role && source->kind == leading)
            report.summary.lines.emplace_back(sources.all().size() == 1 ? "Input" : report.facts.back().first,
                                              report.facts.back().second);
        else
            others.push_back(sources.shortName(*source));
    }
    if (!others.empty())
        report.summary.lines.emplace_back("Other inputs", someOf(others));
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

/// Where the error enters, on what that rests, and what to do about it.
void summariseOrigin(Report& report, const Comparison& comparison, std::size_t origin, const Anatomy& anatomy) {
    Report::Lines& lines = report.summary.lines;
    const PairRow& row = comparison.rows[origin];
    lines.emplace_back("Origin", row.label() + (row.targetName && row.targetName != row.name && !row.isRepeat
                                                    ? ", which the target calls " + *row.targetName
                                                    : ""));
    std::string evidence;
    for (const Hint& hint : row.hints) { // the rest of a hint is advice
        const std::string sentence = sentencesOf(hint).first;
        if (exactText(report.headline).find(sentence) == std::string::npos)
            evidence += sentence + " ";
    }
    lines.emplace_back("Evidence", evidence + evidenceOf(row));
    lines.emplace_back("What to check", adviceOn(row, anatomy));
}

void summariseComparison(Report& report, const Comparison& comparison, const Anatomy& anatomy) {
    Report::Lines& lines = report.summary.lines;
    if (const std::optional<std::size_t> origin = comparison.origin())
        summariseOrigin(report, comparison, *origin, anatomy);
    for (const std::string& line : logitsLines(comparison.rows))
        lines.emplace_back("Tokens", line);
    for (const std::string& remark : remarksBesideLogits(comparison.rows))
        lines.emplace_back("Remark", remark);
}

void reportComparison(Report& report, const std::vector<Note>& notes, const Results& results) {
    if (!results.anatomy)
        return;
    const Roster& roster = results.roster;
    if (!results.isLedByWatch())
        report.headline = headlineOf(roster, *results.anatomy);
    const Table& pairs = report.tables.emplace_back(
        annotated(roster.table(), notes, "compare", [&](std::size_t row) { return roster.rows()[row].label(); }));
    if (!pairs.rows.empty())
        report.sections.push_back({.title = results.comparison ? "Pairs, by module" : "Tensors, by module",
                                   .table = results.anatomy->tree.foldedTable(roster),
                                   .unfolded = pairs});
    if (results.inspection && !results.inspection->dump->plain.empty())
        addTable(report, plainTable(results.inspection->dump));
    if (!results.comparison)
        return;
    const Comparison& comparison = *results.comparison;
    const Summary summary = comparison.summary();
    const std::string counts = summary.text() + (comparison.options.request.strict && summary.unmatched > 0
                                                     ? "; with --strict, an unmatched tensor is a difference"
                                                     : "");
    report.findings.emplace_back("Verdict", counts);
    if (results.saved && comparison.baseline && comparison.target)
        report.summary.lines.insert(report.summary.lines.begin(),
                                    {{"Baseline", comparison.baseline->path}, {"Target", comparison.target->path}});
    summariseComparison(report, comparison, *results.anatomy);
    if (report.headline.isEmpty())
        report.headline = Cell(counts).toned(comparison.exitStatus() == 0 ? Tone::Plain : Tone::Bad);
    else
        report.summary.lines.emplace_back("Pairs", counts);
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
        addFinding(report, "Plain values",
                   comparison.plainVerdict() + ". The first is " + comparison.plainDifferences.front().text());
        addTable(report, plainDifferenceTable(comparison.plainDifferences));
    }
}

void reportRanking(Report& report, const std::vector<Note>& notes, const Results& results) {
    if (!results.ranking)
        return;
    if (results.rotated != Baseline)
        report.facts.emplace_back("Rotated", results.rotated == Target ? "the target" : "target − baseline");
    Table table = rankingTable(results.ranking);
    table.rows = rankedRows(*results.ranking);
    if (!table.rows.empty()) {
        addTable(report,
                 annotated(table, notes, "rotate", [&](std::size_t row) { return (*results.ranking)[row].name; }));
        report.sections.back().paragraphs = {"What each tensor would gain if it were Hadamard-rotated before it is "
                                             "quantised. This does not bear on the verdict."};
    }
    if (results.rotation)
        addFinding(report, "Rotation", results.rotation->name + ": " + gainText(*results.rotation));
    if (results.rotatedValues)
        addFinding(report, "Rotation", valuesText(*results.rotatedValues));
}

void reportAccuracy(Report& report, const Investigation& investigation, const AccuracyPtr& accuracy) {
    if (!accuracy)
        return;
    std::optional<std::size_t> first;
    for (const WorkerRows& worker : accuracy->lineup().workers)
        first = first ? first : accuracy->summary(worker).firstNonFinite;
    const std::vector<std::size_t> abnormal = accuracy->listedRows(true);
    addFinding(report, "Accuracy", accuracyVerdict(*accuracy, first || abnormal.empty() ? first : abnormal.front()));
    Table table = accuracyTable(accuracy);
    table.rows = accuracy->listedRows(investigation.requests.accuracy.abnormalOnly);
    table = annotated(std::move(table), investigation.notes, "accuracy",
                      [&](std::size_t row) { return accuracy->rows()[row].label(); });
    report.tables.push_back(table);
    if (!abnormal.empty()) {
        table.rows = abnormal;
        report.sections.push_back({.title = "Accuracy: the abnormal rows", .table = std::move(table)});
    } else if (!accuracy->lineup().isOfDumps() && !table.rows.empty()) { // the tensors of dumps are listed already
        report.sections.push_back({.title = table.name, .table = std::move(table)});
    }
}

void reportRuns(Report& report, const Investigation& investigation, const Results& results) {
    const std::vector<logs::Run>& runs = results.runs.runs;
    if (runs.empty())
        return;
    addFinding(report, "Curves", verdictOf(runs, results.occurrences));
    const auto tablesOf = [&](const std::vector<logs::Run>& labelled) {
        return std::array{annotated(occurrenceTable(labelled, results.occurrences), investigation.notes, "curves",
                                    [&](std::size_t row) { return stepSubject(results.occurrences[row].x); }),
                          seriesTable(labelled)};
    };
    std::ranges::move(tablesOf(runs), std::back_inserter(report.tables));
    // A page has room only for what tells the runs apart.

    const logs::ShortLabels labels = logs::shortLabelsOf(runs);

    if (!labels.pattern.empty())
        report.summary.lines.emplace_back("Runs", grouped(std::ssize(runs)) + " of " + labels.pattern);
    for (const Table& table : tablesOf(labels.givenTo(runs)))
        if (!table.rows.empty())
            report.sections.push_back({.title = table.name, .table = table});
    if (const logs::OutputOptions& output = investigation.requests.log.output; output.points)
        addTable(report, pointTable(runs, output.smoothing));
}

void reportBreakdown(Report& report, const traces::Breakdown& breakdown) {
    if (breakdown.studies.empty())
        return;
    addFinding(report, "Trace", breakdown.headline());
    for (Table& table : breakdown.sheets()) {
        table.name.insert(0, "Trace ");
        if (!table.rows.empty())
            addTable(report, std::move(table));
    }
}

void reportNotes(Report& report, const Investigation& investigation) {
    for (const Exhibit& exhibit : exhibitsOf(investigation)) {
        Report::Section& section = report.sections.emplace_back(Report::Section{exhibit.title});
        for (const std::string_view line : split(exhibit.text, "\n"))
            if (!trimmed(line).empty())
                section.paragraphs.emplace_back(trimmed(line));
    }
    Words reviewed;
    for (const Note& note : investigation.notes)
        if (note.isReviewed)
            reviewed.push_back(note.subject);
    if (!reviewed.empty())
        report.sections.push_back({"Marked as reviewed", {join(reviewed, "; ")}});
    if (!investigation.notes.empty())
        report.tables.push_back(notesTable(investigation.notes));
}

/// What a reader of the first page must know to weigh the verdict.
void summariseCaveats(Report::Lines& lines, const Requests& requests, const std::vector<Problem>& warnings) {
    constexpr std::size_t longest = 60;
    Words options;
    for (const ChangedOption& option : changedOptions(requests))
        options.push_back(characterCount(option.text) > longest || option.text.find('\n') != std::string::npos
                              ? option.title
                              : option.title + ": " + option.text);
    if (!options.empty())
        lines.emplace_back("Options", join(options, "; "));
    if (!warnings.empty())
        lines.emplace_back("Warning",
                           warnings.front().text() +
                               (warnings.size() == 1 ? "" : " (the first of " + grouped(std::ssize(warnings)) + ")"));
}

} // namespace

Report reportOf(const Investigation& investigation, const SourceList& sources, const Results& results,
                const Recipe& recipe) {
    const SourceKind leading = sources.leadingKind(leadingKindOf(results));
    Report report{.title = sources.titleOf(leading),
                  .summary = {"Summary"},
                  .order = investigation.report.order,
                  .dropped = investigation.report.dropped};
    reportInputs(report, sources, leading);
    reportOptions(report, investigation.requests, results);
    report.facts.emplace_back("Command", recipe.command);
    report.facts.emplace_back("Version", "Tensorscope " TENSORSCOPE_VERSION);
    for (const Problem& problem : results.warnings)
        report.facts.emplace_back("Warning", problem.text());
    reportNotes(report, investigation);
    reportComparison(report, investigation.notes, results);
    for (const Results::WatchedRun& run : results.watches)
        reportWatch(report, investigation.notes, run, results.watches.size() > 1);
    reportRanking(report, investigation.notes, results);
    reportAccuracy(report, investigation, results.accuracy);
    reportRuns(report, investigation, results);
    reportBreakdown(report, results.breakdown);
    summariseCaveats(report.summary.lines, investigation.requests, results.warnings);
    report.sections.push_back({.title = std::string(factsTitle), .lines = report.facts});
    return report;
}

} // namespace ts
