#include "core/base/Text.h"
#include "core/inspect/Inspection.h"
#include "core/json/JsonWriter.h"
#include "core/tables/TextTable.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {
namespace {

/// A value that the tensor holds. An integer stays one, unless it may have been rounded to a double.
Cell valueCell(const Tensor& tensor, std::optional<double> value) {
    return value && isInteger(tensor.type()) && std::abs(*value) < 0x1p53 ? Cell(Whole{*value}) : Cell(value);
}

Cell alarm(Index count) {
    return Cell(count).toned(count > 0 ? Tone::Bad : Tone::Plain);
}

} // namespace

Table tensorTable(const std::vector<TensorRow>& rows) {
    Table table{.name = "Tensors", .rows = allRows(rows.size()), .frozenColumns = 1};
    const auto add = [&](const char* key, const char* title, const char* help, Look look, auto cell) {
        table.columns.push_back(
            {key, title, help, look, [&rows, cell](std::size_t row) -> Cell { return cell(rows[row]); }, true});
    };
    const auto addStat = [&](const char* key, const char* title, const char* help, Look look, auto cell) {
        add(key, title, help, look,
            [cell](const TensorRow& row) { return row.stats ? Cell(cell(*row.stats, *row.tensor)) : Cell(); });
    };
    using Row = const TensorRow&;
    add("name", "Tensor", "The tensor's name", Look::Text, [](Row row) { return row.name; });
    if (!rows.empty() && rows.front().place) {
        add("step", "Step", "The forward pass, from 0", Look::Count, [](Row row) { return row.place->step; });
        add("rank", "Rank", "The process that wrote it", Look::Count, [](Row row) { return row.place->rank; });
        add("dump_index", "Index", "Its place among that process's dumps", Look::Count,
            [](Row row) { return row.place->dumpIndex; });
        add("dims", "Dims", "The names of its dimensions", Look::Text, [](Row row) { return row.place->dims; });
        table.columns.back().mayBeUnused = true;
    }
    add("dtype", "Dtype", "The stored type", Look::Text, [](Row row) { return row.tensor->dtypeName(); });
    add("shape", "Shape", "Sorts by the number of elements", Look::Text,
        [](Row row) { return toText(row.tensor->shape()); });
    table.columns.back().sortKey = [&rows](std::size_t row) { return static_cast<double>(rows[row].tensor->count()); };
    add("numel", "Elements", "The number of elements", Look::Count, [](Row row) { return row.tensor->count(); });
    table.columns.back().brief = false;
    using S = const Stats&;
    using T = const Tensor&;
    addStat("nan", "NaN", "The number of NaNs", Look::Count, [](S s, T) { return alarm(s.nan); });
    addStat("inf", "Inf", "The number of infinities of either sign", Look::Count,
            [](S s, T) { return alarm(s.inf()); });
    addStat("zeros", "Zeros", "The number of zeros of either sign", Look::Count, [](S s, T) { return s.zeros; });
    addStat("min", "Min", "The least finite value", Look::Value, [](S s, T t) { return valueCell(t, s.min()); });
    addStat("max", "Max", "The largest finite value", Look::Value, [](S s, T t) { return valueCell(t, s.max()); });
    addStat("mean", "Mean", "The mean of the finite values", Look::Value, [](S s, T) { return s.mean(); });
    addStat("abs_mean", "Abs mean", "The mean magnitude of the finite values", Look::Value,
            [](S s, T) { return s.absMean(); });
    addStat("std", "Std", "The standard deviation of the finite values, over n - 1", Look::Value,
            [](S s, T) { return s.deviation(); });
    if (std::ranges::any_of(rows, [](Row row) { return row.tensor->mask() != nullptr; }))
        addStat("masked", "Masked", "The entries of a masked array that have no value, and are left out", Look::Count,
                [](S s, T) { return s.leftOut; });
    return table;
}

Table plainTable(const DumpPtr& dump) {
    constexpr std::size_t mostListed = 1000;
    Table table{.name = "Plain values", .rows = allRows(std::min(dump->plain.size(), mostListed))};
    const auto add = [&](const char* key, const char* title, const char* help, Look look, auto cell) {
        table.columns.push_back(
            {key, title, help, look, [dump, cell](std::size_t row) -> Cell { return cell(dump->plain[row]); }, true});
    };
    using Row = const PlainEntry&;
    add("name", "Name", "Where in the dump it is", Look::Text, [](Row row) { return row.name; });
    if (dump->hasSteps()) {
        add("step", "Step", "The forward pass, from 0", Look::Count, [](Row row) { return row.step; });
        add("rank", "Rank", "The process that wrote it", Look::Count, [](Row row) { return row.rank; });
    }
    add("value", "Value", "A number, a boolean, a short text or a list of them", Look::Text,
        [](Row row) { return plainText(row.value.json()); });
    return table;
}

std::string inspectionJson(const Inspection& inspection) {
    const Table table = tensorTable(inspection.rows);
    JsonWriter json;
    const auto writeRow = [&](std::size_t index) {
        const TensorRow& row = inspection.rows[index];
        for (const Column& column : table.columns) {
            if (column.key == "shape")
                json.key(column.key).array(row.tensor->shape());
            else
                json.field(column.key, column.cell(index));
        }
        if (inspection.options.valueCount)
            json.key("values").array(row.firstValues, [&](std::optional<Wide> value) {
                json.value(!value                          ? Cell()
                           : isInteger(row.tensor->type()) ? Cell(Whole{*value})
                                                           : Cell(static_cast<double>(*value)));
            });
    };
    json.object([&] {
        json.field("format", inspection.dump->format);
        json.warnings(inspection.warnings);
        json.key("tensors").array(table.rows, [&](std::size_t index) { json.object([&] { writeRow(index); }); });
        const Table plain = plainTable(inspection.dump);
        json.key("plain").array(plain.rows, [&](std::size_t index) {
            json.object([&] {
                for (const Column& column : plain.columns) {
                    if (column.key == "value")
                        json.key(column.key).write(inspection.dump->plain[index].value.json());
                    else
                        json.field(column.key, column.cell(index));
                }
            });
        });
        json.field("plain_count", std::ssize(inspection.dump->plain));
    });
    return json.finish();
}

std::string inspectionText(const Inspection& inspection, bool colour) {
    std::string text = alignedText(tensorTable(inspection.rows), colour);
    for (const TensorRow& row : inspection.rows) {
        if (row.firstValues.empty())
            continue;
        text += "\n" + printable(row.name) + ":";
        for (const std::optional<Wide> value : row.firstValues)
            text.append(" ").append(value ? exactText(*value, row.tensor->type()) : "--");
        text += std::ssize(row.firstValues) < row.tensor->count() ? " ...\n" : "\n";
    }
    const Dump& dump = *inspection.dump;
    if (const Table plain = plainTable(inspection.dump); !plain.rows.empty() && !inspection.options.name)
        text +=
            "\n" + alignedText(plain, colour) +
            (plain.rows.size() < dump.plain.size() ? "These are the first " + grouped(std::ssize(plain.rows)) + " of " +
                                                         grouped(std::ssize(dump.plain)) + " plain values.\n"
                                                   : "");
    if (std::ranges::any_of(inspection.rows, [](const TensorRow& row) { return isComplex(row.tensor->type()); }))
        text += "\nThe figures of a complex tensor are those of its magnitudes.\n";
    const std::string losses = inspection.options.name ? "" : dump.lossText(inspection.failedReads);
    const auto broken =
        std::ranges::count_if(inspection.rows, [](const TensorRow& row) { return row.stats->nonFinite() > 0; });
    return text + "\n" + counted(std::ssize(inspection.rows), "tensor") + " (" + inspection.dump->format + ")" +
           (broken > 0 ? ", " + grouped(broken) + " with NaN or infinity" : "") +
           (losses.empty() ? "" : "; " + losses) + "\n";
}

} // namespace ts
