#include "app/gui/rotate/ShownRanking.h"

#include "app/gui/tensorplots/RotationPlots.h"
#include "core/text/Unicode.h"

#include <map>

namespace ts::gui {
namespace {

/// The part that more than half of several names have; empty if there is none.
template <class PartOf> std::string usualPart(const std::vector<RankedTensor>& tensors, PartOf partOf) {
    std::map<std::string_view, std::size_t> uses;
    for (const RankedTensor& ranked : tensors)
        if (const std::string_view part = partOf(ranked.name);
            ++uses[part] > std::max<std::size_t>(tensors.size() / 2, 1))
            return std::string(part);
    return {};
}

/// "model." of "model.layers.0.mlp": what precedes the last word before the first number.
std::string_view leadOf(std::string_view name) {
    const std::size_t word = name.substr(0, name.find_first_of("0123456789")).find_last_not_of("./_");
    return word == std::string_view::npos ? std::string_view() : name.substr(0, name.find_last_of("./", word) + 1);
}

std::function<std::string(std::size_t)> shortNamesOf(const RankedTensors& tensors) {
    const std::string lead = usualPart(*tensors, leadOf);
    const std::string tail =
        usualPart(*tensors, [](std::string_view name) { return name.ends_with(".weight") ? ".weight" : ""; });
    return [tensors, lead, tail](std::size_t row) {
        std::string_view name = (*tensors)[row].name;
        name.remove_prefix(name.starts_with(lead) && name.size() > lead.size() ? lead.size() : 0);
        name.remove_suffix(name.ends_with(tail) && name.size() > tail.size() ? tail.size() : 0);
        return printable(name);
    };
}

} // namespace

Table shownRanking(const RankedTensors& tensors) {
    Table table = rankingTable(tensors);
    table.columns.front().caption = shortNamesOf(tensors);
    const auto errorOf = [&](std::string key, std::string title, Outliers RotationStudy::* side) {
        return Column{std::move(key),
                      std::move(title),
                      "The relative error of the quantised tensor",
                      Look::Percent,
                      [tensors, side](std::size_t row) {
                          const RankedTensor& ranked = (*tensors)[row];
                          return ranked.study ? Cell(quantisationError(*ranked.study.*side)) : Cell();
                      },
                      true};
    };
    const auto gain = std::ranges::find(table.columns, "gain", &Column::key);
    gain->caption = [cell = gain->cell](std::size_t row) {
        const std::string text = displayText(cell(row), Look::Level);
        return text == "-0.0" ? text.substr(1) : text;
    };
    table.columns.insert(gain + 1, {errorOf("error_before", "Error", &RotationStudy::before),
                                    errorOf("error_after", "Error after", &RotationStudy::after)});
    return table;
}

} // namespace ts::gui
