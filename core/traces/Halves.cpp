// Slices that a file gives as two events: B and E, which pair on their thread, and b and e, which pair by their key.
#include "core/base/Text.h"
#include "core/traces/Assembly.h"

#include <algorithm>
#include <map>

namespace ts::traces {
namespace {

void mergeArguments(Events& events, SliceId begin, SliceId end) {
    Events::Ids& ids = events.ids[begin];
    const Events::Ids& later = events.ids[end];
    ids = {later.correlation != 0 ? later.correlation : ids.correlation,
           later.external != 0 ? later.external : ids.external};
    events.traits[begin] |=
        events.traits[end] & (Events::HasCorrelationId | Events::HasTransferDetails | Events::HasStepNumber);
    if (std::uint32_t& details = events.slices[begin].details; events.slices[end].details != 0)
        details = events.details(events.details[details] + events.details[events.slices[end].details]);
}

/// Several b events of one key may be open: nested ones, and those of other processes. An e closes the latest of its
/// own process and name, as far as there is one.
std::vector<SliceId>::iterator beginOfAsync(const Events& events, std::vector<SliceId>& open, const Slice& end) {
    constexpr std::ptrdiff_t searched = 64;
    const auto processOf = [&events](const Slice& slice) {
        const std::string_view key = events.tracks[slice.track];
        return key.substr(0, key.find(trackSeparator));
    };
    const auto fit = [&](SliceId id) {
        const Slice& begin = events.slices[id];
        return std::pair(processOf(begin) == processOf(end), begin.name == end.name);
    };
    return std::ranges::max_element(open.rbegin(), open.rbegin() + std::min(std::ssize(open), searched), {}, fit)
               .base() -
           1;
}

} // namespace

void joinHalves(Events& events, const std::string& path, std::vector<Problem>& warnings) {
    std::vector<Slice>& slices = events.slices;
    std::vector<SliceId> halves;
    for (SliceId id = 0; id < slices.size(); ++id)
        if ((events.traits[id] & (Events::IsBegin | Events::IsEnd)) != 0)
            halves.push_back(id);
    if (halves.empty())
        return;
    Nanos latest = -never;
    for (SliceId id = 0; id < slices.size(); ++id)
        if ((events.traits[id] & Events::IsInstant) == 0)
            latest = std::max(latest, slices[id].end());
    std::ranges::stable_sort(halves, {}, [&](SliceId id) { return slices[id].start; });

    std::map<std::pair<bool, std::uint64_t>, std::vector<SliceId>> open;
    // Of the threads' events, and of the async ones.
    std::array<std::int64_t, 2> loneBegins{};
    std::array<std::int64_t, 2> loneEnds{};
    for (const SliceId id : halves) {
        const bool isAsync = (events.traits[id] & Events::IsAsync) != 0;
        std::vector<SliceId>& stack = open[{isAsync, isAsync ? events.ids[id].external : slices[id].track}];
        if ((events.traits[id] & Events::IsBegin) != 0) {
            slices[id].duration = latest - slices[id].start;
            stack.push_back(id);
            ++loneBegins[isAsync];
        } else if (stack.empty()) {
            ++loneEnds[isAsync];
        } else {
            const auto begin = isAsync ? beginOfAsync(events, stack, slices[id]) : stack.end() - 1;
            slices[*begin].duration = slices[id].start - slices[*begin].start;
            mergeArguments(events, *begin, id);
            stack.erase(begin);
            --loneBegins[isAsync];
        }
    }
    events.eraseSlicesIf([&events](SliceId id) { return (events.traits[id] & Events::IsEnd) != 0; });

    for (const bool isAsync : {false, true}) {
        if (const std::int64_t count = loneBegins[isAsync]; count > 0)
            warnings.push_back({.file = path,
                                .cause = counted(count, isAsync ? "unmatched async b event" : "unmatched B event") +
                                         ", taken to last until the trace ends"});
        if (const std::int64_t count = loneEnds[isAsync]; count > 0)
            warnings.push_back(
                {.file = path,
                 .cause = "dropped " + counted(count, isAsync ? "unmatched async e event" : "unmatched E event")});
    }
}

} // namespace ts::traces
