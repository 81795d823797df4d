#include "core/anatomy/ModuleTree.h"

#include "core/base/Text.h"

#include <algorithm>
#include <unordered_map>

namespace ts {

namespace {

using Node = ModuleTree::Node;

std::uint32_t addNode(std::vector<Node>& nodes, std::uint32_t parent, std::string label) {
    const auto added = static_cast<std::uint32_t>(nodes.size());
    nodes[parent].children.push_back(added);
    nodes.push_back({std::move(label), parent});
    return added;
}

void addParts(ModuleTree& tree, const std::vector<PairRow>& rows, const Dump& dump, Side side) {
    std::unordered_map<std::string_view, const QuantisedWeight*> weights;
    for (const QuantisedWeight& weight : dump.weights)
        weights.emplace(weight.entry.name, &weight);
    for (std::size_t at = 0; at < rows.size() && !weights.empty(); ++at) {
        const PairRow& row = rows[at];
        const auto found = weights.find(side == Side::Target && row.targetName ? *row.targetName : row.name);
        if (found == weights.end() || !row.tensorOf(side) || !row.tensorOf(side)->isQuantised())
            continue;
        const std::size_t module = found->first.rfind('.') + 1;
        for (const std::size_t part : found->second->parts) {
            const DumpEntry& entry = dump.entries[part];
            if (!entry.tensor)
                continue;
            const bool isInModule = entry.name.starts_with(found->first.substr(0, module));
            Node& node =
                tree.nodes[addNode(tree.nodes, tree.nodeOfRow[at], entry.name.substr(isInModule ? module : 0))];
            node.part = entry.tensor;
            node.side = side;
        }
    }
}

/// A node with no row and one child becomes one with it, as in "model.layers".
void joinChains(ModuleTree& tree, bool keepsTop) {
    std::vector<Node> joined(1);
    std::vector<std::uint32_t> places(tree.nodes.size());
    for (std::size_t at = 1; at < tree.nodes.size(); ++at) {
        Node& node = tree.nodes[at];
        if (node.row == ModuleTree::none && node.children.size() == 1 && !(keepsTop && node.parent == 0)) {
            tree.nodes[node.children.front()].label.insert(0, node.label + ".");
            places[at] = places[node.parent];
            continue;
        }
        places[at] = addNode(joined, places[node.parent], std::move(node.label));
        joined.back().row = node.row;
    }
    for (std::uint32_t& node : tree.nodeOfRow)
        node = places[node];
    tree.nodes = std::move(joined);
}

/// A capture calls a module's second output "NAME.1". The children of a list start at 0.
void nameFurtherOutputs(std::vector<Node>& nodes) {
    for (const Node& module : nodes) {
        if (module.row == ModuleTree::none || std::ranges::any_of(module.children, [&](std::uint32_t child) {
                return nodes[child].label == "0" || nodes[child].label.starts_with("0.");
            }))
            continue;
        for (const std::uint32_t child : module.children)
            if (Node& node = nodes[child]; node.children.empty() && node.label.size() == 1 && isDigit(node.label[0]))
                node.label.insert(0, ("." + module.label).ends_with(".input") ? "input " : "output ");
    }
}

} // namespace

ModuleTree::ModuleTree(const std::vector<PairRow>& rows, const std::array<DumpPtr, 2>& stored) {
    constexpr int deepest = 24;
    const bool hasSteps = std::ranges::any_of(rows, [&](const PairRow& row) { return row.step != rows.front().step; });
    std::unordered_map<std::string, std::uint32_t> known;
    const auto childOf = [&](std::uint32_t parent, std::string_view label) {
        const auto [found, isNew] = known.try_emplace(std::to_string(parent).append(".").append(label));
        if (isNew)
            found->second = addNode(nodes, parent, std::string(label));
        return found->second;
    };
    for (const PairRow& row : rows) {
        std::uint32_t node = hasSteps ? childOf(0, row.step ? "step " + std::to_string(*row.step) : "no step") : 0;
        std::string_view rest = row.name;
        for (int depth = 0; depth < deepest; ++depth) {
            const std::size_t dot = rest.find_first_of("./", 1);
            if (dot == std::string_view::npos || dot + 1 == rest.size())
                break;
            node = childOf(node, rest.substr(0, dot));
            rest.remove_prefix(dot + 1);
        }
        const std::string label = std::string(rest) + (row.isRepeat ? " as " + row.targetName.value_or("") : "") +
                                  (row.rank ? ", rank " + std::to_string(*row.rank) : "");
        const std::uint32_t own = childOf(node, label);
        nodeOfRow.push_back(nodes[own].row == none ? own : addNode(nodes, node, label));
        nodes[nodeOfRow.back()].row = static_cast<std::uint32_t>(nodeOfRow.size() - 1);
    }
    joinChains(*this, hasSteps);
    nameFurtherOutputs(nodes);
    for (const Side side : {Side::Baseline, Side::Target})
        if (const DumpPtr& dump = stored[static_cast<std::size_t>(side)])
            addParts(*this, rows, *dump, side);
}

std::vector<std::uint32_t> ModuleTree::worstRows(const Roster& roster, const std::vector<bool>& kept) const {
    std::vector<std::uint32_t> worst(nodes.size(), none);
    std::vector<std::pair<int, double>> gravities(nodes.size());
    for (std::uint32_t row = 0; row < nodeOfRow.size(); ++row) {
        if (!kept.empty() && !kept[row])
            continue;
        const std::pair<int, double> own = roster.gravity(row);
        for (std::uint32_t node = nodeOfRow[row]; node != none && own > gravities[node]; node = nodes[node].parent) {
            gravities[node] = own;
            worst[node] = row;
        }
    }
    return worst;
}

Table ModuleTree::foldedTable(const Roster& roster) const {
    constexpr std::size_t mostLines = 150;
    const std::vector<std::uint32_t> worst = worstRows(roster);
    std::vector<Index> counts(nodes.size());
    for (std::uint32_t node : nodeOfRow)
        for (; node != none; node = nodes[node].parent)
            ++counts[node];

    const auto lines = std::make_shared<std::vector<std::array<Cell, 5>>>();
    const auto captions = std::make_shared<std::vector<std::string>>();
    std::vector<std::pair<std::uint32_t, std::size_t>> waiting{{0, 0}};
    while (!waiting.empty()) {
        const auto [at, depth] = waiting.back();
        waiting.pop_back();
        const Node& node = nodes[at];
        if (worst[at] == none)
            continue;
        const bool holdsFault =
            roster.isAlone() ? roster.isBad(worst[at]) : roster.rows()[worst[at]].cause == Cause::Introduced;
        const bool isOpen =
            at == 0 || (counts[at] > 1 && lines->size() < mostLines && (holdsFault || 2 * counts[at] > counts[0]));
        const std::uint32_t row = isOpen ? node.row : worst[at];
        if (at != 0) {
            auto& line =
                lines->emplace_back(std::array<Cell, 5>{std::string(3 * (depth - 1), ' ') + node.label, counts[at]});
            captions->push_back(row == none ? "" : roster.figureText(row, roster.leadingMeasure()));
            if (row != none) {
                line[2] = roster.figure(row, roster.leadingMeasure());
                line[3] = roster.word(row);
                line[4] = row == node.row ? Cell() : Cell(roster.rows()[row].name);
            }
        }
        for (auto child = node.children.rbegin(); isOpen && child != node.children.rend(); ++child)
            waiting.emplace_back(*child, depth + 1);
    }

    Table table{.name = roster.isAlone() ? "Tensors" : "Pairs", .rows = allRows(lines->size())};
    for (const auto& [title, look] :
         {std::pair("Module", Look::Text),
          {"Tensors", Look::Count},
          roster.isAlone() ? std::pair("Max |x|", Look::Value) : std::pair("Error", Look::Percent),
          {roster.isAlone() ? "Dtype" : "Cause", Look::Text},
          {"Its worst tensor", Look::Text}})
        table.columns.push_back({title,
                                 title,
                                 {},
                                 look,
                                 [lines, at = table.columns.size()](std::size_t line) { return (*lines)[line][at]; },
                                 true});
    if (roster.isAlone())
        table.columns[2].caption = [captions](std::size_t line) { return (*captions)[line]; };
    return table;
}

} // namespace ts
