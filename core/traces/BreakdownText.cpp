#include "core/base/Text.h"
#include "core/tables/TextTable.h"
#include "core/text/Unicode.h"
#include "core/traces/Breakdown.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts::traces {
namespace {

std::string cut(const std::string& text, std::size_t width) {
    return characterCount(text) > width ? std::string(firstCharacters(text, width - 3)) + "..." : text;
}

/// In the layout of vLLM's own tables.
std::string layerText(const Table& table, const Layers& layers) {
    const bool isSummary = table.name == nameOf(TableKind::Summary);
    const std::vector<std::pair<std::string_view, std::size_t>> widths{
        {"name", isSummary ? 80 : 60},
        {"cpu_time_us", 12},
        {"cuda_time_us", 12},
        {"pct_cuda_time", 12},
        {isSummary ? "invocations" : "trace", isSummary ? 15 : 60}};
    std::string text;
    const auto addLine = [&](const auto& textOf) {
        std::vector<std::string> fields;
        for (const auto& [key, width] : widths) {
            const Column& column = *std::ranges::find(table.columns, key, &Column::key);
            const std::string field = column.look == Look::Text ? cut(textOf(column), width) : textOf(column);
            const std::string padding(width - std::min(width, characterCount(field)), ' ');
            fields.push_back(column.look == Look::Text ? field + padding : padding + field);
        }
        text += join(fields, " | ") + "\n";
    };
    addLine([](const Column& column) { return column.key == "pct_cuda_time" ? "pct_cuda_..." : column.key; });
    text += std::string(text.size() - 1, '=') + "\n";
    const bool hasGpuTime = std::ranges::any_of(layers.rows, &LayerRow::gpu);
    for (const std::size_t row : table.rows) {
        if (hasGpuTime && layers.rows[row].gpu == 0)
            continue;
        addLine([&](const Column& column) {
            const Cell cell = column.cell(row);
            const std::uint32_t depth = column.key == "name" ? layers.rows[row].depth : 0;
            if (const auto* real = std::get_if<double>(&cell.value))
                return fmt::format("{:.2f}", *real);
            return (depth > 0 ? "|" + std::string(depth, '-') + " " : "") + printable(exactText(cell));
        });
    }
    return text;
}

/// Kernel names run to kilobytes, so text is cut short.
std::string listText(Table table, std::size_t most = Limits().top) {
    const std::size_t left = table.rows.size() - std::min(most, table.rows.size());
    table.rows.resize(table.rows.size() - left);
    for (Column& column : table.columns)
        if (column.look == Look::Text)
            column.cell = [whole = column.cell](std::size_t row) {
                const Cell cell = whole(row);
                return cell.isEmpty() ? cell : Cell(cut(exactText(cell), 60));
            };
    return alignedText(table, false) +
           (left == 0 ? "" : fmt::format("… and {} more: --table {}\n", grouped(left), table.name));
}

std::string overviewText(const StudyPtr& study) {
    const Profile& profile = *study->profile;
    std::string text = printable(profile.ranks[profile.chosen].path) + ": ";
    if (study->phase)
        return text + "vLLM's layerwise profile" + (study->phase->name ? ", " + printable(*study->phase->name) : "") +
               "\n";
    const Overview& overview = study->overview;
    const auto count = [&](Kind kind) {
        return counted(overview.counts[static_cast<std::size_t>(kind)], nameOf(kind));
    };
    text += fmt::format("rank {}, {}, {}\n{}, {}, {}, {}{}\n", profile.ranks[profile.chosen].rank,
                        counted(profile.trace->events, "event"), durationText(micros(overview.duration)),
                        count(Kind::Op), count(Kind::Module), count(Kind::Kernel), count(Kind::Transfer),
                        overview.unlinked > 0 ? "; " + grouped(overview.unlinked) + " with no launch" : "");
    const bool showsRanks = profile.ranks.size() > 1 && study->scope.isWhole();
    for (const Table& table : {showsRanks ? rankTable(study->profile) : gpuTable(overview.gpus), stepTable(study),
                               memoryTable(study), counterTable(study)})
        if (!table.rows.empty())
            text += "\n" + listText(table);
    return text;
}

} // namespace

std::string Breakdown::text() const {
    const auto tableText = [this](TableKind kind, std::size_t most) -> std::string {
        const Table rows = table(kind);
        if (rows.rows.empty())
            return {};
        if (kind < TableKind::Modules || studies.size() > 1)
            return listText(rows, most);
        return layerText(rows, kind == TableKind::Summary ? *studies.front()->summary : *studies.front()->modules);
    };
    if (only)
        return tableText(*only, limits.top);
    std::vector<std::string> parts(studies.size());
    std::ranges::transform(studies, parts.begin(), overviewText);
    if (studies.size() > 1) {
        parts[0].insert(0, "B (baseline) ");
        parts[1].insert(0, "T (target) ");
    }
    const std::size_t most = limits.top == Limits().top ? 20 : limits.top;
    for (const TableKind kind : {TableKind::Ops, TableKind::Kernels, TableKind::Summary})
        if (kind != TableKind::Summary || studies.front()->phase)
            parts.push_back(tableText(kind, most));
    std::erase(parts, "");
    return join(parts, "\n");
}

} // namespace ts::traces
