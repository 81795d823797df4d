#include "core/base/LargePages.h"
#include "core/cpu/Parallel.h"
#include "core/traces/Assembly.h"

#include <algorithm>
#include <map>

namespace ts::traces {
namespace {

void sortOuterFirst(std::vector<SliceId>& ids, const std::vector<Slice>& slices, const Control& control) {
    const auto keyOf = [&](SliceId id) {
        return std::tuple(slices[id].start, -slices[id].duration, slices[id].kind, id);
    };
    // Profilers write long sorted runs, which a merge sort joins cheaply.
    std::vector<std::size_t> runs{0};
    while (runs.back() < ids.size())
        runs.push_back(std::ranges::is_sorted_until(ids.begin() + runs.back(), ids.end(), {}, keyOf) - ids.begin());
    for (std::size_t width = 1; width + 1 < runs.size(); width *= 2) {
        control.check();
        for (std::size_t run = 0; run + width + 1 < runs.size(); run += 2 * width)
            std::inplace_merge(ids.begin() + runs[run], ids.begin() + runs[run + width],
                               ids.begin() + runs[std::min(run + 2 * width, runs.size() - 1)],
                               [&](SliceId a, SliceId b) { return keyOf(a) < keyOf(b); });
    }
}

/// `top` is the slice that came before it.
void findParent(SliceId id, SliceId& top, Trace& trace) {
    while (top != none && !encloses(trace.slices[top], trace.slices[id]))
        top = trace.parents[top];
    trace.parents[id] = std::exchange(top, id);
}

void findParents(const std::vector<SliceId>& sorted, Trace& trace) {
    SliceId top = none;
    for (const SliceId id : sorted)
        findParent(id, top, trace);
}

/// An async slice lies only inside those of its own key.
void findAsyncParents(const std::vector<SliceId>& sorted, const std::vector<Events::Ids>& keys, Trace& trace) {
    std::map<std::uint64_t, SliceId> tops;
    for (const SliceId id : sorted)
        findParent(id, tops.try_emplace(keys[id].external, none).first->second, trace);
}

} // namespace

void nest(Trace& trace, const std::vector<Events::Ids>& keys, const Control& control) {
    for (SliceId id = 0; id < trace.slices.size(); ++id)
        trace.tracks[trace.slices[id].track].groups[static_cast<std::size_t>(groupOf(trace.slices[id].kind))].push_back(
            id);
    reserveInLargePages(trace.parents, trace.slices.size());
    trace.parents.assign(trace.slices.size(), none);
    parallelFor(trace.tracks.size() * allGroups.size(), [&](std::size_t task) {
        const Group group = allGroups[task % allGroups.size()];
        Track& track = trace.tracks[task / allGroups.size()];
        std::vector<SliceId>& ids = track.groups[static_cast<std::size_t>(group)];
        sortOuterFirst(ids, trace.slices, control);
        if (group == Group::Host && track.isAsync)
            findAsyncParents(ids, keys, trace);
        else if (group == Group::Host || group == Group::Modules)
            findParents(ids, trace);
    });
}

} // namespace ts::traces
