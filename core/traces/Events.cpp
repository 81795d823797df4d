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
    for (const std::uint32_t category : later.unknownCategories)
        unknownCategories.push_back(name[category]);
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
    for (const auto& [what, count] : later.uncounted)
        uncounted[what] += count;
}

void Events::eraseSlicesIf(const std::function<bool(SliceId)>& isUnwanted) {
    std::size_t kept = 0;
    std::vector<std::uint32_t> keptCategories;
    auto category = unknownCategories.begin();
    for (SliceId id = 0; id < slices.size(); ++id) {
        const bool hasCategory = (traits[id] & HasUnknownCategory) != 0;
        if (!isUnwanted(id)) {
            if (hasCategory)
                keptCategories.push_back(*category);
            slices[kept] = slices[id];
            ids[kept] = ids[id];
            traits[kept++] = traits[id];
        }
        category += hasCategory ? 1 : 0;
    }
    slices.resize(kept);
    ids.resize(kept);
    traits.resize(kept);
    unknownCategories = std::move(keptCategories);
}

} // namespace ts::traces
