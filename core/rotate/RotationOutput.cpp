#include "core/rotate/RotationOutput.h"

#include "core/base/Text.h"
#include "core/json/JsonWriter.h"
#include "core/tables/TextTable.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <fmt/format.h>

namespace ts {
namespace {

Cell groupCell(const RotationOptions& options) {
    const Index group = options.quant->fixesGroup() ? options.quant->quantiser.group : options.group;
    return group > 0 ? Cell(group) : Cell(std::string(group == RotationOptions::eachRow ? "row" : "tensor"));
}

void writeOutliers(JsonWriter& json, const Outliers& outliers) {
    json.object([&] {
        json.field("abs_max", outliers.absMax);
        json.field("rms", outliers.rms);
        json.field("incoherence", outliers.incoherence);
        json.field("kurtosis", outliers.kurtosis);
        json.key("outliers").array(outliers.channels, [&](const OutlierChannel& channel) {
            json.object([&] {
                json.field("channel", channel.channel);
                json.field("abs_max", channel.absMax);
                json.field("ratio", channel.ratio);
            });
        });
    });
}

void writeStudy(JsonWriter& json, const RotationStudy& study, const std::optional<RotatedValues>& values,
                const std::vector<Problem>& warnings) {
    const RotationPlan& plan = study.plan;
    json.object([&] {
        json.field("tensor", study.name);
        json.field("dtype", study.tensor->dtypeName());
        json.key("shape").array(study.tensor->shape());
        json.field("axis", static_cast<Index>(study.axis));
        json.field("kind", kindName(plan.family));
        json.field("block", plan.block);
        json.field("padded", plan.padded);
        json.key("orthogonal").boolean(plan.padded == plan.block);
        json.field("scale", plan.scale);
        json.key("inverse").boolean(plan.inverse);
        json.field("seed", std::optional<Index>(plan.seed));
        json.field("nonfinite", study.nonFinite);
        writeOutliers(json.key("before"), study.before);
        writeOutliers(json.key("after"), study.after);
        json.key("quant").objectIf(study.options.quant != nullptr, [&] {
            json.field("format", study.options.quant->name);
            json.field("group", groupCell(study.options));
            json.field("sqnr_before", study.before.sqnr);
            json.field("sqnr_after", study.after.sqnr);
            json.field("gain", study.gain());
        });
        json.key("values").array(values ? std::optional(values->first) : std::nullopt);
        json.field("checksum", values ? Cell(values->checksum) : Cell());
        json.warnings(warnings);
    });
}

std::string channelsText(const Outliers& outliers) {
    std::vector<std::string> parts;
    parts.reserve(outliers.channels.size());
    for (const OutlierChannel& channel : outliers.channels)
        parts.push_back(std::to_string(channel.channel) +
                        (channel.ratio ? " (" + displayText(channel.ratio, Look::Level) + "×)" : ""));
    return join(parts, ", ");
}

} // namespace

Table rankingTable(const RankedTensors& tensors) {
    Table table{.name = "Rotation", .rows = allRows(tensors->size()), .frozenColumns = 1};
    const auto add = [&](std::string key, std::string title, std::string help, Look look, bool brief, auto make) {
        table.columns.push_back({std::move(key), std::move(title), std::move(help), look,
                                 [tensors, make](std::size_t row) -> Cell { return make((*tensors)[row]); }, brief});
    };
    const auto addFigure = [&](std::string key, std::string title, std::string help, Look look, bool brief, auto make) {
        add(std::move(key), std::move(title), std::move(help), look, brief,
            [make](const RankedTensor& ranked) { return ranked.study ? Cell(make(*ranked.study)) : Cell(); });
    };
    const auto addBoth = [&](const std::string& key, const std::string& title, const char* help, Look look, bool brief,
                             auto figure) {
        addFigure(key + "_before", title, help, look, brief,
                  [figure](const RotationStudy& study) { return study.before.*figure; });
        addFigure(key + "_after", title + " after", help, look, brief,
                  [figure](const RotationStudy& study) { return study.after.*figure; });
    };
    add("tensor", "Tensor", "The tensor's name", Look::Text, true,
        [](const RankedTensor& ranked) { return ranked.name; });
    addFigure("gain", "Gain (dB)", "How much the SQNR rises if the tensor is rotated before it is quantised",
              Look::Level, true, [](const RotationStudy& study) {
                  Cell cell = study.gain();
                  cell.tone = study.gain().value_or(0) <= -0.05 ? Tone::Doubtful : Tone::Plain;
                  return cell;
              });
    addBoth("sqnr", "SQNR", "The signal to quantisation noise, in dB", Look::Level, true, &Outliers::sqnr);
    addBoth("incoherence", "Max/RMS", "1 if flat, about 4 to 6 if Gaussian", Look::Level, true, &Outliers::incoherence);
    addBoth("kurtosis", "Kurtosis", "3 if Gaussian", Look::Level, false, &Outliers::kurtosis);
    addBoth("abs_max", "Max", "The largest magnitude", Look::Value, false, &Outliers::absMax);
    add("shape", "Shape", "The tensor's shape", Look::Text, true,
        [](const RankedTensor& ranked) { return toText(ranked.tensor->shape()); });
    add("dtype", "Dtype", "The tensor's dtype", Look::Text, false,
        [](const RankedTensor& ranked) { return ranked.tensor->dtypeName(); });
    addFigure("kind", "Kind", "The family of the matrix", Look::Text, true,
              [](const RotationStudy& study) { return kindName(study.plan.family); });
    addFigure("block", "Block", "How many channels are mixed", Look::Count, true,
              [](const RotationStudy& study) { return study.plan.block; });
    addFigure("nonfinite", "Non-finite", "Elements taken as 0", Look::Count, false,
              [](const RotationStudy& study) { return study.nonFinite; });
    return table;
}

std::vector<Problem> rankingWarnings(const std::vector<RankedTensor>& tensors, const std::string& file) {
    const auto failed = [](const RankedTensor& ranked) { return ranked.problem.has_value(); };
    const Index count = std::ranges::count_if(tensors, failed);
    if (count == 0)
        return {};
    return {{.file = file,
             .cause = counted(count, "tensor") + " cannot be rotated, such as " +
                      std::ranges::find_if(tensors, failed)->problem->text()}};
}

std::vector<std::size_t> rankedRows(const std::vector<RankedTensor>& tensors) {
    std::vector<std::size_t> rows = allRows(tensors.size());
    std::erase_if(rows, [&](std::size_t row) { return !tensors[row].study; });
    std::ranges::stable_sort(rows, [&](std::size_t a, std::size_t b) {
        const std::optional<double> first = tensors[a].study->gain();
        const std::optional<double> second = tensors[b].study->gain();
        return first != second ? first > second : naturalLess(tensors[a].name, tensors[b].name);
    });
    return rows;
}

std::vector<FigureLine> figureLines(const RotationStudy& study) {
    const Outliers& a = study.before;
    const Outliers& b = study.after;
    std::vector<FigureLine> lines{
        {"max |x|", Look::Value, {a.absMax, b.absMax}},
        {"RMS", Look::Value, {a.rms, b.rms}},
        {"max / RMS", Look::Level, {a.incoherence, b.incoherence}},
        {"kurtosis", Look::Level, {a.kurtosis, b.kurtosis}},
        {"top channel", Look::Count, {a.channels[0].channel, b.channels[0].channel}},
        {"top / median", Look::Level, {a.channels[0].ratio, b.channels[0].ratio}},
    };
    if (study.options.quant)
        lines.push_back({"SQNR (dB)", Look::Level, {a.sqnr, b.sqnr}});
    return lines;
}

std::string planText(const RotationPlan& plan) {
    const std::string order = plan.family == 1 ? std::to_string(plan.padded)
                                               : std::to_string(plan.family) + " × " + std::to_string(plan.runLength());
    return counted(plan.dim / plan.block, "block") + " of " +
           (plan.padded == plan.block ? "" : std::to_string(plan.block) + ", padded to ") + order +
           (plan.seed ? ", random signs" : "") + (plan.inverse ? ", inverse" : "");
}

std::string gainText(const RotationStudy& study) {
    if (!study.options.quant)
        return {};
    const Cell group = groupCell(study.options);
    const std::string setting =
        std::string(study.options.quant->name) +
        (group.number() ? " in groups of " + exactText(group) : " with one scale a " + exactText(group));
    const std::optional<double> gain = study.gain();
    if (!gain)
        return "No gain can be given at " + setting + ": " +
               (study.before.sqnr && study.after.sqnr ? "one side has no error" : "all values are 0");
    return std::string(*gain < 0 ? "Rotation loses " : "Rotation gains ") + displayText(std::abs(*gain), Look::Level) +
           " dB at " + setting;
}

std::string rotationJson(const RotationStudy& study, const std::optional<RotatedValues>& values,
                         const std::vector<Problem>& warnings) {
    JsonWriter json;
    writeStudy(json, study, values, warnings);
    return json.finish();
}

std::string rotationText(const RotationStudy& study, const std::optional<RotatedValues>& values) {
    const std::vector<FigureLine> lines = figureLines(study);
    const auto column = [&](const char* title, std::size_t side) {
        return Column{
            .title = title,
            .look = Look::Value,
            .cell = [&lines, side](std::size_t row) { return displayText(lines[row].cells[side], lines[row].look); },
            .brief = true};
    };
    const Column names{.cell = [&](std::size_t row) { return lines[row].name; }, .brief = true};
    std::string text =
        printable(study.name) + "  " + toText(study.tensor->shape()) + "  " + std::string(study.tensor->dtypeName()) +
        "\nAlong axis " + std::to_string(study.axis) + ", in " + planText(study.plan) + "\n\n" +
        alignedText({.columns = {names, column("before", 0), column("after", 1)}, .rows = allRows(lines.size())},
                    false) +
        "\nLargest channels before: " + channelsText(study.before) +
        "\nLargest channels after:  " + channelsText(study.after) + "\n";
    if (values) {
        text += "Values:";
        for (const double value : values->first)
            text += " " + exactText(value, study.plan.resultType());
        text += "\nChecksum: " + exactText(Cell(values->checksum)) + "\n";
    }
    return study.options.quant ? text + gainText(study) + "\n" : text;
}

std::string rankingJson(const std::vector<RankedTensor>& tensors, const std::vector<Problem>& warnings) {
    JsonWriter json;
    json.object([&] {
        json.key("tensors").array(rankedRows(tensors), [&](std::size_t row) {
            writeStudy(json, *tensors[row].study, {}, tensors[row].study->warnings);
        });
        json.warnings(warnings);
    });
    return json.finish();
}

std::string valuesText(const RotatedValues& values) {
    return fmt::format("First values: {:.6g}; checksum {}", fmt::join(values.first, ", "), values.checksum);
}

} // namespace ts
