#include "core/traces/Lanes.h"

#include <algorithm>

namespace ts::traces {

std::vector<Lane> lanesOf(const Trace& trace, const Track& track, const Control& control) {
    std::vector<Lane> lanes;
    for (const Group group : allGroups) {
        const std::size_t top = lanes.size();
        std::vector<Nanos> ends;
        std::vector<std::pair<SliceId, std::size_t>> open;
        for (const SliceId id : track[group]) {
            control.check();
            const Slice& slice = trace.slices[id];
            while (!open.empty() && !encloses(trace.slices[open.back().first], slice))
                open.pop_back();
            std::size_t lane = open.empty() ? 0 : open.back().second + 1;
            while (lane < ends.size() && ends[lane] > slice.start)
                ++lane;
            lane = std::min(lane, mostLanes - 1);
            if (lane == ends.size()) {
                ends.emplace_back();
                lanes.push_back({group});
            }
            ends[lane] = slice.end();
            lanes[top + lane].slices.push_back(id);
            open.emplace_back(id, lane);
        }
    }
    return lanes;
}

std::vector<Block> blocksOf(const Trace& trace, const Lane& lane, Nanos from, Nanos to, Nanos least) {
    const std::vector<SliceId>& ids = lane.slices;
    const auto at = [&](std::size_t place) -> const Slice& { return trace.slices[ids[place]]; };
    // The first place after `place` whose slice starts at `time` or later. It is near, so the search gallops.
    const auto reach = [&](std::size_t place, Nanos time) -> std::size_t {
        std::size_t step = 1;
        for (; place + step < ids.size() && at(place + step).start < time; step *= 2)
            place += step;
        return std::partition_point(ids.begin() + place + 1, ids.begin() + std::min(place + step, ids.size()),
                                    [&](SliceId id) { return trace.slices[id].start < time; }) -
               ids.begin();
    };
    // Stretches are counted from the origin, so that blocks keep their members while the view pans.
    const auto stretchEnd = [&](Nanos time) { return time + least - ((time - trace.origin) % least + least) % least; };

    std::vector<Block> blocks;
    if (ids.empty())
        return blocks;
    std::size_t first = reach(0, stretchEnd(from) - least) - 1;
    first += at(first).end() < from ? 1 : 0;
    for (std::size_t end = first; first < ids.size() && at(first).start <= to; first = end) {
        end = at(first).duration >= least ? first + 1 : reach(first, stretchEnd(at(first).start));
        end -= end - first > 1 && at(end - 1).duration >= least ? 1 : 0;
        blocks.push_back({first, end, at(first).start, at(end - 1).end()});
    }
    return blocks;
}

} // namespace ts::traces
