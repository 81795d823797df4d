#include "core/compare/ComparisonOutput.h"

#include "core/compare/Remarks.h"
#include "core/compare/TokenJson.h"
#include "core/cpu/Parallel.h"
#include "core/json/JsonWriter.h"
#include "core/tables/TextTable.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {
namespace {

void writeHints(JsonWriter& json, const std::vector<Hint>& hints) {
    json.key("hints").array(hints, [&](const Hint& hint) {
        json.object([&] {
            json.field("kind", keyOf(hint.kind));
            json.field("text", hint.text);
            for (const auto& [key, value] : hint.fields) {
                json.key(key);
                if (const auto* list = std::get_if<Shape>(&value))
                    json.array(*list);
                else if (const auto* cell = std::get_if<Cell>(&value))
                    json.value(*cell);
                else
                    json.boolean(std::get<bool>(value));
            }
        });
    });
}

/// The verdict, the origin's hints, the caveat and the first few other faults.
std::vector<std::string> diagnosisLines(const Comparison& comparison) {
    constexpr std::size_t mostFaults = 4;
    std::vector<std::string> lines{comparison.verdict()};
    if (const std::optional<std::size_t> origin = comparison.origin())
        std::ranges::transform(comparison.rows[*origin].hints, std::back_inserter(lines), &Hint::text);
    lines.push_back(comparison.caveat());
    std::vector<std::size_t> others = comparison.faults();
    std::erase(others, comparison.origin());
    for (const std::size_t fault : std::span(others).first(std::min(others.size(), mostFaults))) {
        lines.push_back(comparison.faultText(fault, "Another error"));
        for (const Hint& hint : comparison.rows[fault].hints)
            lines.back() += " " + hint.text;
    }
    if (others.size() > mostFaults)
        lines.push_back("The cause of " + counted(static_cast<Index>(others.size() - mostFaults), "more tensor") +
                        " is 'introduced' too.");
    std::erase(lines, "");
    return lines;
}

/// Where a pair first went wrong, as in "3 Inf in the target, the first at [0, 17, 301]".
std::string divergenceText(const PairRow& row) {
    std::string text = row.label() + ": " + row.explanation();
    if (row.metrics && !row.metrics->nonFiniteCoordinates.empty())
        return text + ", the first at " + toText(row.metrics->nonFiniteCoordinates.front());
    if (row.metrics && row.metrics->maskMismatch > 0)
        return text + ", the first at " + toText(coordinateOf(row.metrics->firstMaskMismatch, row.target->shape()));
    if (!row.metrics || !row.metrics->finite)
        return text;
    const Differences& finite = *row.metrics->finite;
    return text + "; the largest difference is at " + toText(finite.maxCoordinate) + ", baseline " +
           exactText(finite.baselineAtMax, row.baseline->type()) + " and target " +
           exactText(finite.targetAtMax, row.target->type());
}

} // namespace

void writePairFields(JsonWriter& json, const PairRow& row) {
    json.field("name", row.name);
    json.field("target_name", row.targetName);
    json.field("step", row.step);
    json.field("rank", row.rank);
    json.field("status", keyOf(row.status));
    json.key("reasons").array(row.reasons, [&](Reason reason) { json.value(keyOf(reason)); });
    json.key("shape").array(row.target ? std::optional(row.target->shape()) : std::nullopt);
    json.key("baseline_shape").array(row.shapeOf(Side::Baseline));
    json.key("target_shape").array(row.shapeOf(Side::Target));
    json.field("baseline_dtype", row.baseline ? Cell(row.baseline->dtypeName()) : Cell());
    json.field("target_dtype", row.target ? Cell(row.target->dtypeName()) : Cell());
    json.field("shape_relation", row.shapeRelation());
    json.field("message", row.problem ? Cell(row.problem->text()) : Cell());
    json.key("replica_mismatches").array(row.replicaMismatches, [&](const ReplicaMismatch& replica) {
        json.object([&] {
            json.field("side", keyOf(replica.side));
            json.field("rank", replica.rank);
            json.field("max_abs_diff", replica.maxAbsDiff);
        });
    });
    json.field("cause", row.cause ? Cell(keyOf(*row.cause)) : Cell());
    writeHints(json, row.hints);
    writeMetrics(json, row.metrics.get());
    json.field("paired_by", row.pairedBy ? Cell(keyOf(*row.pairedBy)) : Cell());
    json.field("view", row.viewText.empty() ? Cell() : Cell(row.viewText));
    writeLogits(json, row.logits());
}

std::string comparisonJson(const Comparison& comparison, bool allowsNonFinite) {
    const Summary summary = comparison.summary();
    std::vector<JsonWriter> rows(comparison.rows.size());
    parallelFor(rows.size(), [&](std::size_t i) {
        rows[i].allowNonFinite(allowsNonFinite);
        rows[i].object([&] { writePairFields(rows[i], comparison.rows[i]); });
    });
    JsonWriter json(1024 * (rows.size() + 1));
    json.allowNonFinite(allowsNonFinite);
    json.object([&] {
        json.key("summary").object([&] {
            json.field("passed", summary.passed);
            json.field("failed", summary.failed);
            json.field("unmatched", summary.unmatched);
            json.field("coverage", summary.coverage);
        });
        json.field("judge", comparison.options.criteria.judgeKey());
        json.field("verdict", comparison.verdict());
        writeFindings(json, comparison.findings);
        json.key("first_divergence");
        if (summary.firstDivergence)
            json.object([&] {
                json.field("name", comparison.rows[*summary.firstDivergence].name);
                json.field("step", comparison.rows[*summary.firstDivergence].step);
            });
        else
            json.value({});
        const std::optional<std::size_t> origin = comparison.origin();
        json.key("origin").objectIf(origin.has_value(), [&] {
            const std::string caveat = comparison.caveat();
            json.field("name", comparison.rows[*origin].name);
            json.field("step", comparison.rows[*origin].step);
            json.field("text", comparison.verdict());
            json.field("caveat", caveat.empty() ? Cell() : Cell(caveat));
        });
        json.key("faults").array(comparison.faults(), [&](std::size_t fault) {
            json.object([&] {
                json.field("name", comparison.rows[fault].name);
                json.field("step", comparison.rows[fault].step);
                json.field("text", comparison.faultText(fault));
            });
        });
        json.key("pairs").array(rows, [&](const JsonWriter& row) { json.embed(row); });
        writePlainDifferences(json, comparison.plainDifferences);
        json.key("remarks").array(remarksOn(comparison.rows));
        json.warnings(comparison.allWarnings());
    });
    return json.finish();
}

std::string comparisonText(const Comparison& comparison, bool colour) {
    const Summary summary = comparison.summary();
    const std::string first = summary.firstDivergence ? divergenceText(comparison.rows[*summary.firstDivergence])
                              : summary.errors > 0    ? "none in what could be read"
                                                      : "none";
    // An engine has hundreds of inner nodes, which would push the pairs out of sight.
    constexpr Index mostInnerNodes = 20;
    Table table = pairTable(comparison.rows);
    const Index inner = std::ranges::count(comparison.rows, Status::OnlyTarget, &PairRow::status);
    const bool hidesInner = inner > mostInnerNodes && goBeyondNames(comparison.rows);
    std::erase_if(table.rows,
                  [&](std::size_t row) { return hidesInner && comparison.rows[row].status == Status::OnlyTarget; });
    std::string text =
        alignedText(table, colour) +
        (hidesInner ? "… and " + grouped(inner) + " only in the target, which --json and --csv list.\n\n" : "\n");
    if (!comparison.plainDifferences.empty())
        text += alignedText(plainDifferenceTable(comparison.plainDifferences), colour) + "\n" +
                comparison.plainVerdict() + ".\n";
    for (const std::string& remark : remarksOn(comparison.rows))
        text += printable(remark) + "\n";
    text += summary.text() + "\nFirst divergence: " + printable(first) + "\n";
    for (const std::string& line : diagnosisLines(comparison))
        text += printable(line) + "\n";
    const std::string dissent = comparison.dissent();
    return dissent.empty() ? text : text + dissent + "\n";
}

std::vector<std::string> findingLines(const Comparison& comparison) {
    constexpr Index mostListed = 5;
    std::vector<std::string> lines = diagnosisLines(comparison);
    const auto list = [&](Index count, const char* noun, const auto& lineOf) {
        for (Index at = 0; at < std::min(count, mostListed); ++at)
            lines.push_back(lineOf(at));
        if (count > mostListed)
            lines.push_back("… and " + counted(count - mostListed, noun));
    };
    std::vector<const PairRow*> rows;
    if (const std::optional<std::size_t> origin = comparison.origin())
        rows.push_back(&comparison.rows[*origin]);
    for (const PairRow& row : comparison.rows)
        if (comparison.isDifference(row) && (rows.empty() || (&row != rows.front() && row.cause != Cause::Inherited)))
            rows.push_back(&row);
    list(std::ssize(rows), "more tensor", [&](Index at) { return divergenceText(*rows[at]); });
    list(std::ssize(comparison.plainDifferences), "more plain value",
         [&](Index at) { return comparison.plainDifferences[at].text(); });
    std::ranges::move(remarksOn(comparison.rows), std::back_inserter(lines));
    lines.push_back(comparison.summary().text());
    return lines;
}

Table summaryTable(const Comparison& comparison, std::size_t exportedRows) {
    const Summary summary = comparison.summary();
    const CompareOptions& options = comparison.options;
    auto lines = std::make_shared<std::vector<std::pair<std::string, Cell>>>();
    const auto add = [&](const char* item, Cell value) {
        if (!value.isEmpty())
            lines->emplace_back(item, std::move(value));
    };
    add("Baseline", comparison.baseline->path);
    add("Target", comparison.target->path);
    add("Passed", summary.passed);
    add("Failed", Cell(summary.failed).toned(summary.failed > 0 ? Tone::Bad : Tone::Plain));
    add("Unmatched", summary.unmatched);
    add("Coverage", summary.coverage < 1 ? Cell(summary.coverage) : Cell());
    add("Not computed", summary.notComputed > 0 ? Cell(summary.notComputed) : Cell());
    if (summary.firstDivergence)
        add("First divergence", divergenceText(comparison.rows[*summary.firstDivergence]));
    for (const std::string& line : diagnosisLines(comparison))
        add("Diagnosis", line);
    for (const std::string& remark : remarksOn(comparison.rows))
        add("Remark", remark);
    if (!comparison.plainDifferences.empty())
        add("Plain values",
            Cell(comparison.plainVerdict()).toned(comparison.hasPlainFailure() ? Tone::Bad : Tone::Plain));
    for (const PlainDifference& difference : comparison.plainDifferences)
        add("Plain difference", difference.text());
    if (exportedRows < comparison.rows.size())
        add("Filtered", "only " + std::to_string(exportedRows) + " of " + std::to_string(comparison.rows.size()) +
                            " rows are listed");
    add("Judged by", options.criteria.judgeKey());
    add("Known-good run", options.request.knownGood);
    add("Threshold on rel_diff", options.criteria.threshold);
    add("rtol", options.request.measuring.rtol);
    add("atol", options.request.measuring.atol);
    for (const Rule& rule : options.criteria.rules)
        add("Rule", rule.text());
    for (const Problem& warning : comparison.allWarnings())
        add("Warning", warning.text());
    return {.name = "Summary",
            .columns = {{.key = "item", .cell = [lines](std::size_t row) { return Cell((*lines)[row].first); }},
                        {.key = "value", .cell = [lines](std::size_t row) { return (*lines)[row].second; }}},
            .rows = allRows(lines->size())};
}

} // namespace ts
