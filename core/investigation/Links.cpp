#include "core/investigation/Links.h"

#include "core/investigation/ModuleNames.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {

std::vector<Link> linksFromPair(const SourceList& sources, const PairRow* row) {
    const OpenSource* dump = sources.openHolderOf(row && !row->baseline ? Role::Target : Role::Baseline);
    if (!row || !dump)
        return {{"Show in trace", {}, "open dumps, and select a pair"},
                {"Rotate", {}, "open dumps, and select a pair"}};
    const OpenSource* traced = sources.traceHolder(Role::Baseline);
    const std::string module =
        traced && traced->profile->trace ? moduleOfTensor(*dump->dump, *traced->profile->trace, row->name) : "";
    return {{"Show in trace",
             {"trace", Json::object({{"module", module}})},
             !traced          ? "no trace is open"
             : module.empty() ? "no module of the trace has this output"
                              : ""},
            {"Rotate",
             {"rotate", Json::object({{"tensor", printable(row->label())},
                                      {"name", printable(row->name)},
                                      {"source", static_cast<int>(row->baseline ? Baseline : Target)}})}}};
}

std::vector<Link> linksFromStep(const SourceList& sources, std::optional<double> step) {
    const std::vector<Index> dumped = dumpedSteps(sources);
    if (!step || dumped.empty())
        return {{"Compare the dumps of this step", {}, step ? "no dump with steps is open" : "point at a step first"}};
    const Index nearest =
        std::ranges::min(dumped, {}, [&](Index each) { return std::abs(static_cast<double>(each) - *step); });
    const Place place{"compare", Json::object({{"steps", Json::list({nearest, nearest})}})};
    if (static_cast<double>(nearest) == *step)
        return {{"Compare the dumps of step " + std::to_string(nearest), place}};
    return {{"Compare the dumps of " + stepSubject(*step), {}, "it has none"},
            {"Compare those of step " + std::to_string(nearest) + ", the nearest", place}};
}

std::vector<Link> linksFromSlice(const SourceList& sources, const traces::Trace* trace, traces::SliceId slice) {
    const OpenSource* dump = sources.openHolderOf(Role::Baseline);
    if (slice == traces::none || !dump)
        return {{"Compare its module's tensors", {}, dump ? "select an event first" : "no dump is open"}};
    const traces::Slice& own = trace->slices[slice];
    traces::SliceId module = own.kind == traces::Kind::Module ? slice
                             : isOnGpu(own.kind)              ? trace->workOf(slice)->module
                                                 : trace->innermost(own.track, traces::Group::Modules, own.start);
    // The nearest module around it that was dumped.
    for (; module != traces::none; module = trace->parents[module]) {
        const std::string name = traces::briefName(trace->nameOf(module));
        if (const std::string tensor = tensorOfModule(*dump->dump, name); !tensor.empty())
            return {
                {"Compare the tensors of " + name, {"compare", Json::object({{"filter", tensor}, {"name", tensor}})}}};
    }
    return {{"Compare its module's tensors", {}, "the dump has no output of a module around it"}};
}

std::vector<Link> linksFromAccuracy(const SourceList& sources, const Accuracy* accuracy,
                                    std::optional<std::size_t> row) {
    Link link{"Show its heatmap", {}, "logs hold no elements"};
    if (!accuracy || !row || !accuracy->lineup().isOfDumps())
        return {link};
    const AccuracyRow& own = accuracy->rows()[*row];
    const Flags flags = accuracy->flags(*row);
    const bool narrowIsBroken = (flags & (flag::fp16Inf | flag::fp16Nan)) != 0;
    const bool wideOffends =
        (flags & (flag::fp32Inf | flag::fp32Nan | flag::fp32OutOfRange | flag::scaledOutOfRange)) != 0;
    const Record& record = wideOffends && !narrowIsBroken ? *own.fp32 : own.either();
    // Its own first non-finite or largest element, or else the pair's worst.
    const bool toExtreme = (flags & flag::grave) != 0 || !own.isComparable() || !accuracy->lineup().fp16;
    for (const Role role : bothRoles) {
        const OpenSource* source = sources.openHolderOf(role);
        for (std::size_t entry = 0; source && entry < source->dump->entries.size() + source->dump->weights.size();
             ++entry)
            if (source->dump->tensorAt(entry) == record.values)
                link = {link.text,
                        {"compare", Json::object({{"role", keyOf(role)}, {"entry", entry}, {"extreme", toExtreme}})}};
    }
    return {link};
}

std::vector<Link> linksFromWatch(const watch::Record* record) {
    const std::string text = "Show the kept tensors";
    if (!record || !record->finding || !record->finding->dump)
        return {
            {text, {}, record && record->finding ? "none were kept" : "they are kept at the first NaN or infinity"}};
    return {{text, {"compare", Json::object({{"kept", *record->finding->dump}, {"name", record->finding->name}})}}};
}

std::optional<std::size_t> keptOffender(const Roster& kept, std::string_view name) {
    if (!kept.isAlone() || kept.rows().empty())
        return std::nullopt;
    return std::ranges::max(allRows(kept.rows().size()), {}, [&](std::size_t row) {
        // A mask's -inf is no fault.
        const std::optional<Stats>& stats = kept.inspection->rows[row].stats;
        const bool isNamed = kept.rows()[row].name == name;
        return std::tuple(isNamed && kept.hasNonFinite(row), stats && stats->nan + stats->positiveInf > 0,
                          kept.hasNonFinite(row), isNamed);
    });
}

std::vector<Index> dumpedSteps(const SourceList& sources) {
    const OpenSource* source = sources.openHolderOf(Role::Baseline);
    return source ? source->dump->steps() : std::vector<Index>();
}

} // namespace ts
