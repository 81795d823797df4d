#include "core/compare/PlainDifferences.h"

#include "core/compare/NamePairing.h"

#include <algorithm>
#include <unordered_map>

namespace ts {
namespace {

struct PlainByName {
    PlainByName(const Dump& dump, std::optional<Index> onlyStep, std::optional<Index> end) {
        std::unordered_map<std::string_view, std::size_t> known;
        for (const PlainEntry& entry : dump.plain) {
            if (entry.isSetting || (entry.step && onlyStep && entry.step != onlyStep) ||
                (entry.step && end && entry.step >= end))
                continue;
            const auto [name, isNew] = known.emplace(entry.name, names.size());
            if (isNew) {
                names.push_back({entry.name, entry.nameWithoutFile});
                values.emplace_back();
            }
            values[name->second].emplace(std::pair(entry.step, entry.rank), &entry);
        }
    }

    std::vector<TensorName> names;
    /// For each name, by step and rank.
    std::vector<std::map<std::pair<std::optional<Index>, Index>, const PlainEntry*>> values;
};

/// Where two long lists part, as their starts may be all that is shown of them.
std::string partingText(const Json& baseline, const Json& target) {
    const auto [x, y] = std::ranges::mismatch(baseline.items(), target.items());
    if (plainText(baseline) != plainText(target) || x == baseline.items().end() || y == target.items().end())
        return {};
    return "item " + std::to_string(x - baseline.items().begin()) + " is " + x->spelling() + " and " + y->spelling();
}

} // namespace

std::string PlainDifference::text() const {
    const std::string parting = partingText(baseline, target);
    return name + (step ? ", step " + std::to_string(*step) : "") + ": " +
           (parting.empty() ? plainText(baseline) + " and " + plainText(target) : parting);
}

std::vector<PlainDifference> plainDifferences(const Dump& baseline, const Dump& target, const PairingOptions& options,
                                              std::optional<Index> targetEnd, std::vector<Problem>& warnings) {
    if (baseline.plain.empty() || target.plain.empty())
        return {};
    if (options.concatenatesSteps && (baseline.hasSteps() || target.hasSteps())) {
        warnings.push_back({.cause = "the plain values are not compared, as the steps are joined"});
        return {};
    }
    const PlainByName baselines(baseline, options.baselineStep, std::nullopt);
    const PlainByName targets(target, options.targetStep, targetEnd);
    std::vector<std::optional<std::size_t>> partners;
    try {
        partners = pairNames(baselines.names, targets.names, options.map, warnings);
    } catch (const Error&) { // the map was written for the tensors, and gives two plain values one name
        partners = pairNames(baselines.names, targets.names, {}, warnings);
    }

    std::vector<PlainDifference> found;
    for (std::size_t name = 0; name < partners.size(); ++name) {
        if (!partners[name] || !options.keeps(std::string(baselines.names[name].name)))
            continue;
        const auto& own = baselines.values[name];
        const std::size_t firstOfName = found.size();
        const auto offer = [&](const PlainEntry& x, const PlainEntry& y) {
            if (x.value.agreesWith(y.value))
                return;
            PlainDifference difference{x.name, y.step ? y.step : x.step, x.value.json(), y.value.json()};
            if (found.size() == firstOfName || found.back().step != difference.step ||
                found.back().baseline != difference.baseline || found.back().target != difference.target)
                found.push_back(std::move(difference));
        };
        for (const auto& [place, y] : targets.values[*partners[name]]) {
            if (!y->step || !own.begin()->second->step) { // a dump without steps pairs with the other's first
                offer(*own.begin()->second, *y);
                break;
            }
            if (const auto x = own.find({*y->step + options.stepDistance(), y->rank}); x != own.end())
                offer(*x->second, *y);
        }
    }
    std::ranges::stable_sort(found, {}, &PlainDifference::step);
    return found;
}

void writePlainDifferences(JsonWriter& json, const std::vector<PlainDifference>& differences) {
    json.key("plain_differences").array(differences, [&](const PlainDifference& difference) {
        json.object([&] {
            json.field("name", difference.name);
            json.field("step", difference.step);
            json.key("baseline").write(difference.baseline);
            json.key("target").write(difference.target);
            if (difference.isSetting)
                json.key("setting").boolean(true);
        });
    });
}

Table plainDifferenceTable(std::vector<PlainDifference> differences) {
    Table table{.name = "Plain differences", .rows = allRows(differences.size())};
    const auto rows = std::make_shared<const std::vector<PlainDifference>>(std::move(differences));
    const auto add = [&](const char* key, const char* title, const char* help, Look look, auto cell) {
        const auto isUsed = [&](const PlainDifference& row) { return !Cell(cell(row)).isEmpty(); };
        if (std::ranges::any_of(*rows, isUsed))
            table.columns.push_back(
                {key, title, help, look, [rows, cell](std::size_t row) -> Cell { return cell((*rows)[row]); }, true});
    };
    using Item = const PlainDifference&;
    add("name", "Value", "Its name in the baseline", Look::Text, [](Item row) { return row.name; });
    add("step", "Step", "The target's forward pass, from 0", Look::Count, [](Item row) { return row.step; });
    add("baseline", "Baseline", "The baseline's value", Look::Text, [](Item row) { return plainText(row.baseline); });
    add("target", "Target", "The target's value", Look::Text, [](Item row) { return plainText(row.target); });
    add("note", "Where", "The first item that differs", Look::Text, [](Item row) {
        const std::string parting = partingText(row.baseline, row.target);
        return parting.empty() ? Cell() : Cell(parting);
    });
    return table;
}

} // namespace ts
