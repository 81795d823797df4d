#include "core/anatomy/LayerGrid.h"

#include "core/base/Text.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace ts {

namespace {

struct LayerName {
    /// What precedes the number, such as "model.layers".
    std::string_view stack;
    std::optional<Index> number;
    std::string_view part;
};

/// The number stands between dots, or ends a word after _ or -, as in "layer_3" or llama.cpp's "ffn_out-3".
LayerName layerNameOf(std::string_view name) {
    constexpr std::string_view separators = "./_-";
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (!isDigit(name[at]) || (at > 0 && separators.find(name[at - 1]) == std::string_view::npos))
            continue;
        const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
        if (const std::optional<Index> number = parseNumber<Index>(name.substr(at, end - at));
            number &&
            (end == name.size() || name[end] == '.' || name[end] == '/' || name[end] == '#' || name[end] == '['))
            return {name.substr(0, at - (at > 0 ? 1 : 0)), number,
                    name.substr(end + (end < name.size() && (name[end] == '.' || name[end] == '/') ? 1 : 0))};
    }
    return {.part = name};
}

/// "mlp.experts.*.up" for any expert. A last digit stays, as it tells the outputs of one module apart.
std::string withoutNumbers(std::string_view part) {
    std::vector<std::string> words;
    const std::vector<std::string_view> all = split(part, ".");
    words.reserve(all.size());
    for (const std::string_view& word : all)
        words.emplace_back(
            !word.empty() && std::ranges::all_of(word, isDigit) && (&word != &all.back() || word.size() > 1) ? "*"
                                                                                                             : word);
    return join(words, ".");
}

using Layer = std::pair<std::size_t, Index>;

/// The names of each stack, less the start and the end that all of them share.
std::vector<std::string> stackLabels(const std::vector<std::string_view>& stacks) {
    std::vector<std::string> labels;
    for (const std::string_view stack : stacks) {
        std::vector<std::string> own;
        for (const std::string_view word : split(stack, "."))
            if (!std::ranges::all_of(
                    stacks, [word](std::string_view other) { return other.find(word) != std::string_view::npos; }))
                own.emplace_back(word);
        labels.push_back(own.empty() ? "" : join(own, ".") + " ");
    }
    return labels;
}

} // namespace

LayerGrid::LayerGrid(const std::vector<PairRow>& rows) {
    constexpr std::size_t mostStacks = 4;
    std::vector<LayerName> names;
    std::map<std::string_view, std::pair<std::set<Index>, bool>> numbers; // and whether it has any part
    names.reserve(rows.size());
    for (const PairRow& row : rows) {
        if (const LayerName& name = names.emplace_back(layerNameOf(row.name)); name.number) {
            numbers[name.stack].first.insert(*name.number);
            numbers[name.stack].second |= !name.part.empty();
        }
    }

    // A number that comes once, or only as the second output of a module, is no layer. A stack without parts is itself
    // a part, as "ffn_out" is.
    std::vector<std::string_view> stacks;
    std::map<Layer, std::size_t> layers;
    std::vector<std::size_t> stackOfRow(rows.size());
    const auto isStack = [&](std::string_view stack) {
        return numbers[stack].second && numbers[stack].first.size() > 1;
    };
    const bool hasStack = std::ranges::any_of(numbers, [&](const auto& each) { return isStack(each.first); });
    for (std::size_t row = 0; row < rows.size(); ++row) {
        LayerName& name = names[row];
        if (name.number && !hasStack && numbers[name.stack].first.size() > 1) {
            name = {{}, name.number, name.stack};
        } else if (!name.number || !isStack(name.stack) ||
                   (stacks.size() == mostStacks && std::ranges::count(stacks, name.stack) == 0)) {
            name = {.part = rows[row].name};
            continue;
        }
        stackOfRow[row] = std::ranges::find(stacks, name.stack) - stacks.begin();
        if (stackOfRow[row] == stacks.size())
            stacks.push_back(name.stack);
        layers[{stackOfRow[row], *name.number}];
    }

    layerCount = layers.size();
    if (!names.empty() && !names.front().number)
        columns.emplace_back(layers.empty() ? "" : "in");
    firstLayer = columns.size();
    const std::vector<std::string> labels = stackLabels(stacks);
    for (auto& [layer, column] : layers) {
        column = columns.size();
        columns.push_back(labels[layer.first] + std::to_string(layer.second));
    }

    const std::size_t mostLines = std::clamp<std::size_t>(1'000'000 / (columns.size() + 1), 8, 400);
    std::unordered_map<std::string, std::size_t> lineOfPart;
    std::vector<std::pair<std::size_t, std::size_t>> cells;
    bool isBefore = true;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const LayerName& name = names[row];
        // Each step starts before the layers again.
        isBefore = !name.number && (isBefore || (firstLayer > 0 && rows[row].step != rows[row - 1].step));
        if (!name.number && !isBefore && columns.size() == firstLayer + layerCount)
            columns.emplace_back("out");
        std::string part = !name.number        ? std::string(name.part)
                           : name.part.empty() ? "the layer's output"
                                               : withoutNumbers(name.part);
        if (lines.size() >= mostLines && !lineOfPart.contains(part))
            part = "all others";
        const auto [line, isNew] = lineOfPart.try_emplace(part, lines.size());
        if (isNew)
            lines.push_back(part);
        cells.emplace_back(line->second, name.number ? layers[{stackOfRow[row], *name.number}]
                                         : isBefore  ? 0
                                                     : firstLayer + layerCount);
    }
    std::vector<bool> taken(lines.size() * columns.size());
    for (const auto& [line, column] : cells) {
        cellOfRow.push_back(static_cast<std::uint32_t>(line * columns.size() + column));
        sharesCells = sharesCells || taken[cellOfRow.back()];
        taken[cellOfRow.back()] = true;
    }
}

std::vector<std::uint32_t> LayerGrid::worstRows(const Roster& roster, Measure measure) const {
    std::vector<std::uint32_t> worst(lines.size() * columns.size(), none);
    std::vector<std::pair<int, double>> gravities(worst.size());
    for (std::uint32_t row = 0; row < cellOfRow.size(); ++row) {
        std::pair<int, double> own = roster.gravity(row);
        if (measure != roster.leadingMeasure())
            own.second = roster.figure(row, measure).value_or(-1);
        if (own > gravities[cellOfRow[row]]) {
            gravities[cellOfRow[row]] = own;
            worst[cellOfRow[row]] = row;
        }
    }
    return worst;
}

std::vector<std::uint32_t> LayerGrid::acrossLayers(const std::vector<PairRow>& rows, std::size_t row) const {
    std::vector<std::uint32_t> found(layerCount, none);
    const bool isOfPart = isInLayer(row);
    for (std::uint32_t other = 0; other < cellOfRow.size(); ++other) {
        if (!isInLayer(other) || (isOfPart && lineOf(other) != lineOf(row)) || rows[other].step != rows[row].step ||
            rows[other].rank != rows[row].rank)
            continue;
        if (std::uint32_t& own = found[columnOf(other) - firstLayer]; own != row) // a layer's last row is its output
            own = other;
    }
    return found;
}

} // namespace ts
