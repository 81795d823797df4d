#include "core/traces/Study.h"

#include "core/cpu/Parallel.h"

#include <algorithm>
#include <map>

namespace ts::traces {
namespace {

using Amounts = Change::Amounts;
using Changes = std::map<std::pair<std::string, std::string>, Change>;
using Side = std::optional<Amounts> Change::*;

void add(std::optional<Amounts>& total, const Amounts& more) {
    if (!total) {
        total = more;
        return;
    }
    total->invocations += more.invocations;
    for (const auto time : {&Amounts::cpu, &Amounts::gpu})
        if ((*total).*time)
            addTo(*((*total).*time), (more.*time).value_or(0));
}

void addLayers(Changes& changes, Side side, const Layers& layers, bool isSummary, std::uint32_t depth) {
    std::vector<Change*> byName(layers.names.size());
    for (std::size_t at = 0; at < layers.rows.size(); ++at) {
        const LayerRow& row = layers.rows[at];
        if (row.depth > depth || (row.isKernel && !isSummary))
            continue;
        Change*& change = byName[row.name];
        if (!change || isSummary)
            change = &changes[{layers.name(at), isSummary ? layers.parentPath(at) : ""}];
        change->isKernel = row.isKernel;
        add(change->*side, {.invocations = row.invocations,
                            .cpu = layers.cpuMicros(at) ? std::optional(row.cpu) : std::nullopt,
                            .gpu = row.gpu});
    }
}

void addSide(Changes& changes, Side side, const Study& study, TableKind table, std::uint32_t depth) {
    if (table == TableKind::Ops)
        for (const OpRow& row : study.ops)
            changes[{row.name, ""}].*side = {row.invocations, row.cpu, row.selfCpu, row.gpu, row.selfGpu};
    else if (table == TableKind::Kernels)
        for (const KernelRow& row : study.kernels)
            changes[{row.name, ""}].*side = {.invocations = row.invocations, .gpu = row.gpu};
    else
        addLayers(changes, side, table == TableKind::Summary ? *study.summary : *study.modules,
                  table == TableKind::Summary, depth);
}

} // namespace

StudyPtr study(const ProfilePtr& profile, const Scope& scope, const std::optional<std::string>& phase,
               const std::vector<TableKind>& tables, const Control& control) {
    const auto result = std::make_shared<Study>(Study{profile, scope});
    if (!profile->trace || phase) {
        result->phase = &profile->phase(phase);
        result->modules = result->phase->modules;
        result->summary = result->phase->summary;
        return result;
    }
    const Trace& trace = *profile->trace;
    const Scope byLaunch{scope.from, scope.to};
    const auto wants = [&](TableKind table) { return std::ranges::count(tables, table) > 0; };
    const auto listLayers = [&] {
        if (!wants(TableKind::Modules) && !wants(TableKind::Summary))
            return;
        const auto modules = std::make_shared<const Layers>(moduleRows(profile->trace, byLaunch, control));
        if (wants(TableKind::Modules))
            result->modules = modules;
        if (wants(TableKind::Summary))
            result->summary = std::make_shared<const Layers>(summaryOf(*modules, control));
    };
    const auto listTotals = [&] {
        result->overview = scope.isWhole() ? profile->overview : overviewOf(trace, scope);
        if (wants(TableKind::Ops))
            result->ops = opRows(trace, byLaunch, control);
        if (wants(TableKind::Kernels))
            result->kernels = kernelRows(trace, scope, control);
    };
    parallelFor(2, [&](std::size_t task) { task == 0 ? listLayers() : listTotals(); });
    return result;
}

Amounts Change::delta() const {
    const Amounts before = baseline.value_or(Amounts());
    const Amounts after = target.value_or(Amounts());
    Amounts difference{after.invocations - before.invocations};
    for (const auto time : {&Amounts::cpu, &Amounts::selfCpu, &Amounts::gpu, &Amounts::selfGpu})
        difference.*time = (after.*time).value_or(0) - (before.*time).value_or(0);
    return difference;
}

std::vector<Change> changesOf(const Study& baseline, const Study& target, TableKind table, std::uint32_t depth) {
    Changes byName;
    addSide(byName, &Change::baseline, baseline, table, depth);
    addSide(byName, &Change::target, target, table, depth);
    std::vector<Change> changes;
    changes.reserve(byName.size());
    for (auto& [key, change] : byName) {
        std::tie(change.name, change.parent) = key;
        changes.push_back(std::move(change));
    }
    std::ranges::stable_sort(changes, std::greater(), [table](const Change& change) {
        const Amounts delta = change.delta();
        return table == TableKind::Ops ? std::pair(std::abs(*delta.selfGpu), std::abs(*delta.selfCpu))
                                       : std::pair(std::abs(*delta.gpu), std::abs(*delta.cpu));
    });
    return changes;
}

} // namespace ts::traces
