#include "core/accuracy/AccuracyOutput.h"

#include <algorithm>

namespace ts {
namespace {

constexpr std::uint32_t titleFill = 0x6495ED;
constexpr std::uint32_t pairedFill = 0xF5F5F5;
constexpr std::uint32_t narrowFill = 0xFFFF00;
constexpr std::uint32_t badFill = 0xFF0000;
constexpr std::uint32_t ratioFill = 0xFF6600;

struct SheetColumn {
    enum class Fill { ByTone, IfPaired, IfNarrow, None };

    std::string title;
    double width;
    std::function<Cell(std::size_t)> cell;
    Look look;
    Fill fill;
};

struct Group {
    std::string title;
    std::vector<SheetColumn> columns;
};

/// Paddle's layout, over the columns that every other output has.
std::vector<Group> groupsOf(const AccuracyPtr& accuracy) {
    using enum SheetColumn::Fill;
    const Table table = accuracyTable(accuracy);
    const auto from = [&](const std::string& key, const char* title, double width, SheetColumn::Fill fill = ByTone) {
        const auto column = std::ranges::find(table.columns, key, &Column::key);
        return column != table.columns.end()
                   ? SheetColumn{title, width, column->cell, column->look, fill}
                   : SheetColumn{title, width, [](std::size_t) { return Cell(); }, Look::Text, fill};
    };
    const auto side = [&](const std::string& name) {
        return std::vector{from(name + "_dtype", "dtype", 8, IfNarrow), from(name + "_max", "max_value", 16),
                           from(name + "_min", "min_value", 16), from(name + "_mean", "mean_value", 16),
                           from(name + "_num_zero", "num_zero", 10)};
    };
    const auto infinite = [accuracy](std::size_t row) {
        return accuracy->flags(row) != 0 ? Cell(Index{1}).toned(Tone::Bad) : Cell(Index{0});
    };
    const std::string scale = " (scale=" + exactText(Cell(accuracy->settings().lossScale)) + ")";

    const auto& [first, second] = accuracy->lineup().runNames;

    std::vector<Group> groups{{"",
                               {from("op", "op_type", 24),
                                from("tensor", "tensor_name", 60, IfPaired),
                                from("numel", "numel", 10),
                                {"infinite", 8, infinite, Look::Count, ByTone}}},
                              {first, side("fp32")}};
    if (accuracy->lineup().fp16) {
        groups.push_back({second + scale, side("fp16")});
        groups.back().columns.push_back(from("fp16_num_inf", "num_inf", 8));
        groups.back().columns.push_back(from("fp16_num_nan", "num_nan", 8));
        groups.push_back({second + " / " + first,
                          {from("ratio_max", "max_value", 16), from("ratio_min", "min_value", 16),
                           from("ratio_mean", "mean_value", 16)}});
    } else {
        groups.push_back({first + scale, {from("scaled_max", "max_value", 16), from("scaled_min", "min_value", 16)}});
    }
    if (accuracy->lineup().hasForecast()) {
        groups.push_back({"as " + std::string(nameOf(accuracy->settings().format))});
        for (const char* key : {"overflow", "flush", "subnormal", "max_scale_log2"})
            groups.back().columns.push_back(from(key, key, 16));
    }
    groups.push_back({"", {from("reasons", "reasons", 40, None)}});
    return groups;
}

bool isNarrow(const Cell& dtype) {
    const auto* name = std::get_if<std::string>(&dtype.value);
    const std::optional<DType> type = name ? findDType(&DTypeInfo::name, *name) : std::nullopt;
    return type && sizeOf(*type) < 4;
}

CellStyle styleOf(const SheetColumn& column, const Cell& cell, const AccuracyRow& row) {
    using enum SheetColumn::Fill;
    CellStyle style{.align = column.look == Look::Text ? CellStyle::Align::Left : CellStyle::Align::Right};
    if (const auto* real = std::get_if<double>(&cell.value))
        style.numberFormat = *real != 0 && std::abs(*real) < 1e-5 ? "0.000000E+00" : "0.000000";
    if (column.fill == ByTone && cell.tone != Tone::Plain)
        style.fill = cell.tone == Tone::Bad ? badFill : ratioFill;
    else if (column.fill == IfPaired && row.isPaired())
        style.fill = pairedFill;
    else if (column.fill == IfNarrow && isNarrow(cell))
        style.fill = narrowFill;
    style.bold = style.fill.has_value();
    return style;
}

void writeTitles(Spreadsheet& book, const std::vector<Group>& groups) {
    constexpr CellStyle style{
        .align = CellStyle::Align::Centre, .fill = titleFill, .textColour = 0, .bold = true, .border = true};
    for (std::size_t at = 0; const Group& group : groups) {
        if (!group.title.empty())
            book.writeAcross(0, at, group.columns.size(), group.title, style);
        at += group.columns.size();
    }
    for (std::size_t at = 0; const Group& group : groups)
        for (const SheetColumn& column : group.columns)
            book.write(1, at++, column.title, style);
}

} // namespace

void writeAccuracyWorkbook(OutputFile& file, const AccuracyPtr& accuracy, const std::vector<std::size_t>& rows,
                           const Control& control, std::size_t rowsInASheet) {
    const std::vector<Group> groups = groupsOf(accuracy);
    std::vector<SheetColumn> columns;
    SheetLayout layout{.headingRows = 2, .frozenColumns = 2};
    for (const Group& group : groups)
        for (const SheetColumn& column : group.columns)
            layout.widths.push_back(columns.emplace_back(column).width);
    std::vector<std::vector<std::size_t>> byWorker(accuracy->lineup().workers.size());
    for (const std::size_t row : rows)
        byWorker[accuracy->rows()[row].worker].push_back(row);

    Spreadsheet book(file);
    const Cell absent(std::string("--"));
    std::size_t written = 0;
    for (std::size_t worker = 0; worker < byWorker.size(); ++worker) {
        for (const std::span<const std::size_t> sheet : sheetsOf(byWorker[worker], rowsInASheet - layout.headingRows)) {
            layout.name = accuracy->lineup().workers[worker].name;
            layout.dataRows = sheet.size();
            book.startSheet(layout);
            writeTitles(book, groups);
            for (std::size_t line = layout.headingRows; const std::size_t row : sheet) {
                if (written++ % 1024 == 0) {
                    control.check();
                    control.report(0.5 * written / static_cast<double>(rows.size())); // zipping takes the other half
                }
                for (std::size_t at = 0; at < columns.size(); ++at) {
                    const Cell cell = columns[at].cell(row);
                    const bool showsAbsence = cell.isEmpty() && at + 1 < columns.size(); // no reasons is no gap
                    book.write(line, at, showsAbsence ? absent : cell,
                               styleOf(columns[at], cell, accuracy->rows()[row]));
                }
                ++line;
            }
        }
    }
    book.commit(control);
}

} // namespace ts
