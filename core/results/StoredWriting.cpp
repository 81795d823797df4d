#include "core/compare/ComparisonOutput.h"
#include "core/compare/TokenJson.h"
#include "core/json/JsonWriter.h"
#include "core/results/Stored.h"

namespace ts::results {
namespace {

void writeProblem(JsonWriter& json, const Problem& problem) {
    json.array(std::array{problem.file, problem.place, problem.cause, problem.remedy});
}

void writeProblems(JsonWriter& json, std::string_view key, const std::vector<Problem>& problems) {
    json.key(key).array(problems, [&](const Problem& problem) { writeProblem(json, problem); });
}

/// The fields of `compare --json`, and then those that only the program needs.
void writeRow(JsonWriter& json, const PairRow& row) {
    writePairFields(json, row);
    json.key("aligned_baseline_shape").array(row.baseline ? std::optional(row.baseline->shape()) : std::nullopt);
    json.field("rounding_limit", row.roundingLimit);
    json.field("own_limit", row.ownLimit);
    json.key("own_error").boolean(row.isErrorItsOwn);
    json.field("dilution", row.dilution);
    json.key("flipped_gates").boolean(row.hasFlippedGates);
    json.key("probabilities").boolean(row.holdsProbabilities);
    json.field("known_good_error", row.knownGoodError);
    json.field("excused_error", row.excusedError);
    json.field("rms", row.metrics ? row.metrics->rms : 0);
    json.field("examined_at", row.examinedAt);
    json.field("error_before", row.errorBefore);
    json.field("suspects", row.metrics ? row.metrics->suspects : std::nullopt);
    json.field("crest", row.metrics ? row.metrics->crest : 0);
    json.field("mask_below", row.omission().hasMasks() ? Cell(row.metrics->maskBelow) : Cell());
    json.field("first_mask_mismatch", row.metrics ? row.metrics->firstMaskMismatch : 0);
    json.key("gaps").objectIf(row.known.gaps != nullptr, [&] {
        Shape runs; // a gap and its count in turn
        Omission{.gaps = row.known.gaps}.forEachRun(0, std::ssize(*row.known.gaps), [&](Gap gap, Index, Index count) {
            runs.insert(runs.end(), {static_cast<Index>(gap), count});
        });
        json.field("name", row.paddingName);
        json.field("length", row.known.gapLength);
        json.key("runs").array(runs);
    });
    json.field("baseline_elements", row.baselineElements);
    json.key("repeat").boolean(row.isRepeat);
    json.key("exact").boolean(row.metrics && row.metrics->exact);
    json.key("problem");
    row.problem ? writeProblem(json, *row.problem) : json.value({});
    json.key("hint_places").array(row.hints, [&](const Hint& hint) {
        json.array(hint.places, [&](const Box& box) {
            json.array(std::array{box.start, box.extent}, [&](const Shape& part) { json.array(part); });
        });
    });
}

} // namespace

std::string resultJson(const SavedResult& result) {
    const Comparison& comparison = result.comparison;
    JsonWriter json;
    json.object([&] {
        json.key("request").write(result.request);
        json.field("folder", result.folder);
        json.field("fingerprint", result.fingerprint);
        json.key("shard").objectIf(result.shard.has_value(), [&] {
            json.field("index", result.shard->index);
            json.field("count", result.shard->count);
            json.field("rows", result.rowCount);
            json.key("places").array(result.places);
        });
        json.key("dumps").array(std::array{comparison.baseline, comparison.target}, [&](const DumpPtr& dump) {
            json.object([&] {
                json.field("path", dump->path);
                json.field("format", dump->format);
                json.field("bytes", static_cast<Index>(dump->bytes));
                writeProblems(json, "warnings", dump->warnings);
            });
        });
        writeProblems(json, "warnings", comparison.warnings);
        writeFindings(json, comparison.findings);
        json.field("elements_left_out", comparison.findings.elementsLeftOut);
        writePlainDifferences(json, comparison.plainDifferences);
        json.key("pairs").array(comparison.rows,
                                [&](const PairRow& row) { json.object([&] { writeRow(json, row); }); });
    });
    return json.finish();
}

} // namespace ts::results
