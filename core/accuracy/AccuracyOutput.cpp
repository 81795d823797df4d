#include "core/accuracy/AccuracyOutput.h"

#include "core/base/Text.h"
#include "core/json/JsonWriter.h"
#include "core/tables/TextTable.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {
namespace {

Cell cellOf(Name name) {
    return name ? Cell(*name) : Cell();
}

void writeKey(JsonWriter& json, const AccuracyRow& row) {
    json.field("op", cellOf(row.either().op));
    json.field("tensor", *row.tensor);
    json.field("index", Index{row.index});
    if (const Name place = row.either().place)
        json.field("place", *place);
}

void writeSide(JsonWriter& json, const Record* record) {
    json.objectIf(record != nullptr, [&] {
        json.field("tensor", *record->tensor);
        json.field("dtype", cellOf(record->dtype));
        json.field("numel", record->numel);
        json.field("max", record->value(&Record::max));
        json.field("min", record->value(&Record::min));
        json.field("mean", record->value(&Record::mean));
        json.field("num_zero", record->hasZeroCount ? Cell(record->zeros) : Cell());
        json.field("num_inf", record->infs);
        json.field("num_nan", record->nans);
        json.field("line", record->line > 0 ? Cell(record->line) : Cell());
    });
}

void writeRow(JsonWriter& json, const Accuracy& accuracy, std::size_t row) {
    const AccuracyRow& own = accuracy.rows()[row];
    writeKey(json, own);
    json.field("numel", own.either().numel);
    json.key("grad").boolean(own.isGradient);
    writeSide(json.key("fp32"), own.fp32);
    writeSide(json.key("fp16"), own.fp16);
    json.key("scaled").objectIf(own.isGradient && own.fp32, [&] {
        json.field("max", accuracy.scaled(row, &Record::max));
        json.field("min", accuracy.scaled(row, &Record::min));
    });
    json.key("ratio").objectIf(own.isComparable(), [&] {
        json.field("max", accuracy.ratio(row, &Record::max));
        json.field("min", accuracy.ratio(row, &Record::min));
        json.field("mean", accuracy.ratio(row, &Record::mean));
    });
    const ValueCheck* check = accuracy.valueCheck(row);
    json.field("rel_error", check ? Cell(check->error) : Cell());
    const Forecast* forecast = accuracy.forecast(row);
    json.key("forecast").objectIf(forecast != nullptr, [&] {
        json.field("overflow", forecast->overflow);
        json.field("flush", forecast->flush);
        json.field("subnormal", forecast->subnormal);
        json.field("max_scale_log2", std::optional<Index>(accuracy.headroom(row)));
    });
    json.key("abnormal").boolean(accuracy.flags(row) != 0);
    json.key("reasons").array(keysOf(accuracy.flags(row)));
}

void writeSummary(JsonWriter& json, const Accuracy& accuracy, const WorkerRows& worker) {
    const AccuracySummary summary = accuracy.summary(worker);
    json.field("name", worker.name);
    json.key("summary").object([&] {
        json.field("rows", summary.rows);
        json.field("paired", summary.paired);
        json.field("fp32_only", summary.fp32Only);
        json.field("fp16_only", summary.fp16Only);
        json.field("abnormal", summary.abnormal);
        json.field("skipped", worker.skipped);
    });
    json.key("abnormal_ops").array(accuracy.abnormalOps(worker));
    json.key("first_nonfinite").objectIf(summary.firstNonFinite.has_value(), [&] {
        writeKey(json, accuracy.rows()[*summary.firstNonFinite]);
    });
}

std::span<const std::size_t> rowsOf(const WorkerRows& worker, const std::vector<std::size_t>& rising) {
    return {std::ranges::lower_bound(rising, worker.first), std::ranges::lower_bound(rising, worker.end)};
}

/// What "none" does not cover; empty if all was looked at.
std::string reservationOf(const Lineup& lineup) {
    std::vector<std::string> parts;
    for (const RunRecordsPtr& run : {lineup.fp32, lineup.fp16})
        for (const std::string& omission : run ? run->omissions : std::vector<std::string>())
            parts.push_back(omission +
                            (lineup.fp16 ? " in the " + lineup.runNames[run == lineup.fp32 ? 0 : 1] + " run" : ""));
    if (lineup.rows.empty())
        parts.emplace_back("there is no floating-point tensor");
    return parts.empty() ? "" : " in what was read, but " + join(parts, ", and ");
}

std::string firstNonFiniteText(const Accuracy& accuracy, const WorkerRows& worker) {
    const std::optional<std::size_t> row = accuracy.summary(worker).firstNonFinite;
    const std::string lead =
        accuracy.lineup().workers.size() > 1 ? "First non-finite in " + worker.name + ": " : "First non-finite: ";
    if (!row)
        return lead + "none" + reservationOf(accuracy.lineup());
    const AccuracyRow& own = accuracy.rows()[*row];
    const Record& record = (accuracy.flags(*row) & (flag::fp16Inf | flag::fp16Nan)) != 0 ? *own.fp16 : *own.fp32;
    return lead + own.label() + " (" + accuracy.explain(accuracy.flags(*row) & flag::nonFinite) +
           (record.line > 0 ? ", line " + std::to_string(record.line) : "") + ")";
}

std::string summaryText(const Accuracy& accuracy, const WorkerRows& worker) {
    const AccuracySummary summary = accuracy.summary(worker);
    std::string text =
        worker.name + ": " + counted(summary.rows, "row") + ", " + grouped(summary.abnormal) + " abnormal";
    if (const RunNames& names = accuracy.lineup().runNames; accuracy.lineup().fp16)
        text += "; " + grouped(summary.paired) + " paired, " + grouped(summary.fp32Only) + " " + names[0] + " only, " +
                grouped(summary.fp16Only) + " " + names[1] + " only";
    return worker.skipped > 0 ? text + "; " + counted(worker.skipped, "damaged record") + " skipped" : text;
}

/// Names the first row with NaN or infinity, or says that there is none.
Cell nonFiniteVerdict(const Accuracy& accuracy, std::optional<std::size_t> firstRow) {
    if (const std::string reservation = reservationOf(accuracy.lineup()); !firstRow && !reservation.empty())
        return Cell("No NaN or infinity" + reservation).toned(Tone::Doubtful);
    if (!firstRow)
        return Cell(std::string("✓ No NaN or infinity")).toned(Tone::Good);
    return Cell("✗ First non-finite: " + accuracy.rows()[*firstRow].label() + " (" +
                accuracy.explain(accuracy.flags(*firstRow) & flag::nonFinite) + ")")
        .toned(Tone::Bad);
}

} // namespace

void writeAccuracyJson(const Accuracy& accuracy, bool abnormalOnly, const std::vector<Problem>& warnings,
                       const std::function<void(std::string_view)>& write) {
    const Lineup& lineup = accuracy.lineup();
    const std::vector<std::size_t> listed = accuracy.listedRows(abnormalOnly);
    JsonWriter json;
    json.object([&] {
        json.field("source", std::string_view(lineup.isOfDumps() ? "dumps" : "logs"));
        json.field("format", nameOf(accuracy.settings().format));
        json.field("loss_scale", accuracy.settings().lossScale);
        json.field("max_loss_scale_log2",
                   lineup.hasForecast() ? std::optional<Index>(accuracy.safeLossScaleLog2()) : std::nullopt);
        json.warnings(warnings);
        json.key("workers").array(lineup.workers, [&](const WorkerRows& worker) {
            json.object([&] {
                writeSummary(json, accuracy, worker);
                json.key("rows").array(rowsOf(worker, listed), [&](std::size_t row) {
                    json.object([&] { writeRow(json, accuracy, row); });
                    json.drainIfLong(write);
                });
            });
        });
    });
    write(json.finish());
}

std::string accuracyText(const AccuracyPtr& accuracy, bool abnormalOnly, bool colour) {
    std::string text;
    for (const WorkerRows& worker : accuracy->lineup().workers)
        text += printable(firstNonFiniteText(*accuracy, worker)) + "\n";
    Table table = accuracyTable(accuracy);
    table.rows = accuracy->listedRows(abnormalOnly);
    // The reasons can be long, so they go last.
    std::ranges::rotate(std::ranges::find(table.columns, "reasons", &Column::key),
                        std::ranges::find(table.columns, "reasons", &Column::key) + 1, table.columns.end());
    text += "\n" + alignedText(table, colour) + (table.rows.empty() ? "" : "\n");
    for (const WorkerRows& worker : accuracy->lineup().workers) {
        text += printable(summaryText(*accuracy, worker)) + "\n";
        if (const std::vector<std::string> ops = accuracy->abnormalOps(worker); !ops.empty())
            text += "  abnormal ops: " + printable(join(ops, ", ")) + "\n";
    }
    text += "Held to " + std::string(nameOf(accuracy->settings().format)) + " with loss scale " +
            exactText(Cell(accuracy->settings().lossScale));
    if (accuracy->needsLossScale())
        text += "; the largest safe one for these gradients is " + powerOfTwoText(*accuracy->safeLossScaleLog2());
    if (accuracy->settings().allowsForBf16)
        text += "\nFor the rounding of bf16, a max or min may drift by " + accuracy->allowanceText();
    if (const std::optional<double> likely = accuracy->lineup().likelyLossScale();
        likely && likely != accuracy->settings().lossScale)
        text += "\nMost gradients look scaled by " + exactText(Cell(likely)) + ": try that as --loss-scale";
    return text + "\n";
}

std::string powerOfTwoText(int exponent) {
    return "2^" + std::to_string(exponent) +
           (exponent >= 0 && exponent <= 30 ? " = " + grouped(Index{1} << exponent) : "");
}

Cell accuracyVerdict(const Accuracy& accuracy, std::optional<std::size_t> firstRow) {
    if (!firstRow || (accuracy.flags(*firstRow) & flag::nonFinite) != 0)
        return nonFiniteVerdict(accuracy, firstRow);
    const Flags flags = accuracy.flags(*firstRow);
    const ValueCheck* check = (flags & flag::valuesMismatch) != 0 ? accuracy.valueCheck(*firstRow) : nullptr;
    return Cell("⚠ First abnormal: " + accuracy.rows()[*firstRow].label() + " (" + accuracy.explain(flags) +
                (check ? "; error " + percentText(check->error) : "") + "). No NaN or infinity" +
                reservationOf(accuracy.lineup()))
        .toned(Tone::Doubtful);
}

} // namespace ts
