#include "core/compare/Pairing.h"

#include "core/compare/NamePairing.h"

#include <algorithm>
#include <unordered_map>

namespace ts {
namespace {

/// All ranks' tensors of one name and step.
struct Entry {
    std::optional<Index> step;
    std::vector<const DumpEntry*> ranks;
    const Entry* partner = nullptr;
};

Index rankOf(const DumpEntry* tensor) {
    return tensor->place ? tensor->place->rank : 0;
}

struct Side {
    /// In the dump's order.
    std::vector<Entry> entries;
    std::vector<TensorName> names;
    /// For each name, the index of its entry at each step.
    std::vector<std::map<std::optional<Index>, std::size_t>> steps;

    Side(const Dump& dump, std::optional<Index> onlyStep) {
        std::unordered_map<std::string_view, std::size_t> known;
        for (const DumpEntry& tensor : dump.entries) {
            const std::optional<Index> step = tensor.place ? std::optional(tensor.place->step) : std::nullopt;
            if (step && onlyStep && step != onlyStep)
                continue;
            const auto [name, isNewName] = known.emplace(tensor.name, names.size());
            if (isNewName) {
                names.push_back({tensor.name, tensor.nameWithoutFile});
                steps.emplace_back();
            }
            const auto [entry, isNewEntry] = steps[name->second].emplace(step, entries.size());
            if (isNewEntry)
                entries.push_back({step});
            entries[entry->second].ranks.push_back(&tensor);
        }
        for (Entry& entry : entries)
            if (entry.ranks.size() > 1)
                std::ranges::stable_sort(entry.ranks, {}, rankOf);
    }
};

void marry(Entry& baseline, Entry& target) {
    baseline.partner = &target;
    target.partner = &baseline;
}

void pairEntries(Side& baseline, Side& target, const NameMap& map, Index offset, std::vector<Problem>& warnings) {
    if (baseline.entries.size() == 1 && target.entries.size() == 1)
        return marry(baseline.entries.front(), target.entries.front());
    const std::vector<std::optional<std::size_t>> partners = pairNames(baseline.names, target.names, map, warnings);
    for (std::size_t name = 0; name < partners.size(); ++name) {
        if (!partners[name])
            continue;
        const auto& baselineSteps = baseline.steps[name];
        const auto& targetSteps = target.steps[*partners[name]];
        if (!baselineSteps.begin()->first || !targetSteps.begin()->first) {
            marry(baseline.entries[baselineSteps.begin()->second], target.entries[targetSteps.begin()->second]);
            continue;
        }
        for (const auto& [step, entry] : targetSteps)
            if (const auto found = baselineSteps.find(*step + offset); found != baselineSteps.end())
                marry(baseline.entries[found->second], target.entries[entry]);
    }
}

PairRow rowOf(const DumpEntry* baseline, const DumpEntry* target, std::optional<Index> rank) {
    PairRow row{.name = (baseline ? baseline : target)->name, .rank = rank};
    for (const DumpEntry* side : {baseline, target}) {
        if (side && side->place)
            row.step = side->place->step;
        if (side && !row.problem)
            row.problem = side->problem;
    }
    if (baseline)
        row.baseline = baseline->tensor;
    if (target) {
        row.target = target->tensor;
        row.targetName = target->name;
    }
    if (row.problem)
        row.status = Status::Error;
    else if (!baseline || !target)
        row.status = baseline ? Status::OnlyBaseline : Status::OnlyTarget;
    else if (!row.isComparable())
        row.status = Status::ShapeMismatch;
    return row;
}

void addUnmatched(const Entry& entry, bool isBaseline, std::vector<PairRow>& rows) {
    const auto damaged = std::ranges::find_if(entry.ranks, [](const DumpEntry* tensor) { return !tensor->tensor; });
    const DumpEntry* shown = damaged == entry.ranks.end() ? entry.ranks.front() : *damaged;
    rows.push_back(rowOf(isBaseline ? shown : nullptr, isBaseline ? nullptr : shown, std::nullopt));
}

/// One row; or, if a side has several ranks, one for each rank. A tensor that has no rank meets each of them.
void addPaired(const Entry& baseline, const Entry& target, std::vector<PairRow>& rows) {
    if (baseline.ranks.size() == 1 && target.ranks.size() == 1)
        return rows.push_back(rowOf(baseline.ranks.front(), target.ranks.front(), std::nullopt));
    if (!baseline.step || !target.step) {
        for (const DumpEntry* tensor : (baseline.step ? baseline : target).ranks)
            rows.push_back(rowOf(baseline.step ? tensor : baseline.ranks.front(),
                                 target.step ? tensor : target.ranks.front(), rankOf(tensor)));
        return;
    }
    auto x = baseline.ranks.begin();
    auto y = target.ranks.begin();
    while (x != baseline.ranks.end() || y != target.ranks.end()) {
        const bool takesX = x != baseline.ranks.end() && (y == target.ranks.end() || rankOf(*x) <= rankOf(*y));
        const bool takesY = y != target.ranks.end() && (x == baseline.ranks.end() || rankOf(*y) <= rankOf(*x));
        rows.push_back(rowOf(takesX ? *x : nullptr, takesY ? *y : nullptr, rankOf(takesX ? *x : *y)));
        x += takesX ? 1 : 0;
        y += takesY ? 1 : 0;
    }
}

} // namespace

std::vector<PairRow> pairDumps(const Dump& baseline, const Dump& target, const PairingOptions& options,
                               std::vector<Problem>& warnings) {
    Side baselineSide(baseline, options.baselineStep);
    Side targetSide(target, options.targetStep);
    const bool bothChosen = options.baselineStep && options.targetStep;
    pairEntries(baselineSide, targetSide, options.map,
                bothChosen ? *options.baselineStep - *options.targetStep : options.stepOffset, warnings);

    const bool baselineLeads = baseline.hasSteps() || !target.hasSteps();
    std::vector<PairRow> rows;
    rows.reserve(baselineSide.entries.size());
    for (const Entry& entry : (baselineLeads ? baselineSide : targetSide).entries) {
        if (entry.partner)
            addPaired(baselineLeads ? entry : *entry.partner, baselineLeads ? *entry.partner : entry, rows);
        else
            addUnmatched(entry, baselineLeads, rows);
    }
    for (const Entry& entry : (baselineLeads ? targetSide : baselineSide).entries)
        if (!entry.partner)
            addUnmatched(entry, !baselineLeads, rows);
    return rows;
}

} // namespace ts
