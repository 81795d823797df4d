#include "core/traces/Events.h"

#include "core/base/LargePages.h"

namespace ts::traces {

void Events::reserve(std::size_t sliceCount) {
    reserveInLargePages(slices, sliceCount);
    reserveInLargePages(ids, sliceCount);
    traits.reserve(sliceCount);
}

void Events::append(const Events& later) {
    const std::vector<std::uint32_t> name = names.adopt(later.names);
    const std::vector<std::uint32_t> detail = details.adopt(later.details);
    const std::vector<std::uint32_t> track = tracks.adopt(later.tracks);
    for (const Slice& slice : later.slices)
        slices.push_back(
            {slice.start, slice.duration, name[slice.name], track[slice.track], detail[slice.details], slice.kind});
    ids.insert(ids.end(), later.ids.begin(), later.ids.end());
    traits.insert(traits.end(), later.traits.begin(), later.traits.end());
    for (const Flow& flow : later.flows)
        flows.push_back({flow.key, flow.time, track[flow.track], flow.isFinish});
    allocations.insert(allocations.end(), later.allocations.begin(), later.allocations.end());
    for (const Count& count : later.counts)
        counts.push_back({count.time, count.value, track[count.track], name[count.name], name[count.series]});
    for (const Naming& naming : later.namings)
        namings.push_back({track[naming.track], name[naming.name], naming.isOfProcess});
    items += later.items;
    events += later.events;
    repaired.add(later.repaired);
    skipped.add(later.skipped);
    badTimes.add(later.badTimes);
}

} // namespace ts::traces
