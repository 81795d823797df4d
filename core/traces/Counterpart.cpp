#include "core/traces/Counterpart.h"

#include "core/traces/Overview.h"
#include "core/traces/Totals.h"

#include <algorithm>
#include <functional>

namespace ts::traces {
namespace {

/// For GPU work, that of its launch.
Nanos callTimeOf(const Trace& trace, SliceId id) {
    const Work* work = isOnGpu(trace.slices[id].kind) ? trace.workOf(id) : nullptr;
    return work && work->launch != none ? work->launchTime : trace.slices[id].start;
}

bool recordsModules(const Trace& trace) {
    return std::ranges::any_of(trace.tracks, [](const Track& track) { return !track[Group::Modules].empty(); });
}

/// The names of the operator and of the module around a slice.
using Surroundings = std::pair<std::string_view, std::string_view>;

Surroundings surroundingsOf(const Trace& trace, SliceId id, bool withModule) {
    const Slice& slice = trace.slices[id];
    SliceId op = none;
    SliceId module = none;
    if (isOnGpu(slice.kind)) {
        const Work& work = *trace.workOf(id);
        op = trace.opAt(work.launch);
        module = work.module;
    } else if (groupOf(slice.kind) == Group::Host) {
        op = trace.opAt(trace.parents[id]);
        module = trace.innermost(slice.track, Group::Modules, slice.start);
    }
    return {op == none || isStepName(trace.nameOf(op)) ? std::string_view() : trace.nameOf(op),
            module == none || !withModule ? std::string_view() : trace.nameOf(module)};
}

std::array<Scope, 2> sharedStepAt(const Trace& trace, Nanos time, const Trace& other) {
    for (const Step& step : trace.steps) {
        const Scope scope{trace.slices[step.slice].start, trace.slices[step.slice].end()};
        if (scope.contains(time) && std::ranges::count(other.steps, step.number, &Step::number) > 0)
            return {scope, scopeOfStep(other, step.number, {})};
    }
    return {};
}

SliceId namesakeOf(const Trace& trace, SliceId slice, const Trace& other) {
    const bool withModule = recordsModules(trace) && recordsModules(other);
    const Surroundings wanted = surroundingsOf(trace, slice, withModule);
    const auto likeItIn = [&](const Trace& within, const Scope& scope) {
        std::vector<bool> names(within.names.size());
        for (std::size_t at = 0; at < names.size(); ++at)
            names[at] = opRowName(within.names[at]) == opRowName(trace.nameOf(slice));
        std::vector<std::pair<Nanos, SliceId>> found;
        for (SliceId id = 0; id < within.slices.size(); ++id)
            if (const Slice& each = within.slices[id]; names[each.name] && each.kind == trace.slices[slice].kind &&
                                                       scope.contains(callTimeOf(within, id)) &&
                                                       surroundingsOf(within, id, withModule) == wanted)
                found.emplace_back(each.start, id);
        return found;
    };
    const std::array<Scope, 2> scopes = sharedStepAt(trace, callTimeOf(trace, slice), other);
    const std::ptrdiff_t before = std::ranges::count_if(
        likeItIn(trace, scopes[0]),
        [own = std::pair(trace.slices[slice].start, slice)](const auto& each) { return each < own; });
    std::vector<std::pair<Nanos, SliceId>> candidates = likeItIn(other, scopes[1]);
    if (before >= std::ssize(candidates))
        return none;
    std::ranges::nth_element(candidates, candidates.begin() + before);
    return candidates[before].second;
}

/// The GPU slices that an operator launches itself, in that order.
std::vector<SliceId> launchedBy(const Trace& trace, SliceId op) {
    std::vector<SliceId> found;
    for (const Work& work : trace.work)
        if (trace.opAt(work.launch) == op)
            found.push_back(work.slice);
    std::ranges::stable_sort(found, {}, std::bind_front(callTimeOf, std::cref(trace)));
    return found;
}

} // namespace

SliceId counterpartOf(const Trace& trace, SliceId slice, const Trace& other) {
    const SliceId namesake = namesakeOf(trace, slice, other);
    const Work* work = trace.workOf(slice);
    const SliceId op = work ? trace.opAt(work->launch) : none;
    if (namesake != none || op == none || trace.slices[op].kind != Kind::Op)
        return namesake;
    const SliceId otherOp = namesakeOf(trace, op, other);
    if (otherOp == none)
        return none;
    const std::vector<SliceId> own = launchedBy(trace, op);
    const std::vector<SliceId> theirs = launchedBy(other, otherOp);
    // Counted from the last, as a memset or a copy may precede the real work on one side.
    const std::ptrdiff_t fromEnd = own.end() - std::ranges::find(own, slice);
    return fromEnd <= std::ssize(theirs) ? theirs.end()[-fromEnd] : none;
}

} // namespace ts::traces
