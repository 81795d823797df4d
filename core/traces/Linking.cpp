#include "core/base/LargePages.h"
#include "core/cpu/Parallel.h"
#include "core/traces/Assembly.h"

#include <algorithm>

namespace ts::traces {
namespace {

/// The first slice in the file that has each id.
class IdIndex {
public:
    void add(std::uint64_t id, SliceId slice) {
        if (id != 0)
            m_entries.emplace_back(id, slice);
    }
    void finish() {
        if (!std::ranges::is_sorted(m_entries))
            std::ranges::sort(m_entries);
    }
    SliceId find(std::uint64_t id) const {
        const auto found = std::ranges::lower_bound(m_entries, std::pair(id, SliceId{0}));
        return found != m_entries.end() && found->first == id ? found->second : none;
    }

private:
    std::vector<std::pair<std::uint64_t, SliceId>> m_entries;
};

class FlowIndex {
public:
    explicit FlowIndex(std::vector<Events::Flow> flows) : m_flows(std::move(flows)) {
        std::ranges::stable_sort(m_flows, {}, keyOf);
    }

    /// The start of the flow that finishes where a slice starts. Of several, as from an operator and from the driver
    /// below it, the earliest.
    const Events::Flow* sourceOf(const Slice& slice) const {
        const Events::Flow* source = nullptr;
        for (const Events::Flow& finish :
             std::ranges::equal_range(m_flows, Key{true, slice.track, slice.start}, {}, keyOf))
            if (const auto starts = std::ranges::equal_range(m_flows, Key{false, finish.key, 0}, {}, keyOf);
                !starts.empty() && (!source || starts.front().time < source->time))
                source = &starts.front();
        return source;
    }

private:
    using Key = std::tuple<bool, std::uint64_t, Nanos>;
    static Key keyOf(const Events::Flow& flow) {
        return flow.isFinish ? Key{true, flow.track, flow.time} : Key{false, flow.key, 0};
    }

    std::vector<Events::Flow> m_flows;
};

template <class Visit> void forEachWork(Trace& trace, const Control& control, Visit visit) {
    constexpr std::size_t batch = 1 << 14;
    parallelFor((trace.work.size() + batch - 1) / batch, [&](std::size_t at) {
        control.check();
        for (std::size_t i = at * batch; i < std::min((at + 1) * batch, trace.work.size()); ++i)
            visit(trace.work[i]);
    });
}

} // namespace

void link(Trace& trace, const std::vector<Events::Ids>& ids, std::vector<Events::Flow> flows, const Control& control) {
    IdIndex calls;
    reserveInLargePages(trace.work, std::ranges::count_if(trace.slices, isOnGpu, &Slice::kind));
    for (SliceId id = 0; id < trace.slices.size(); ++id) {
        if (trace.slices[id].kind == Kind::Runtime)
            calls.add(ids[id].correlation, id);
        else if (isOnGpu(trace.slices[id].kind))
            trace.work.push_back({id});
    }
    calls.finish();
    const auto attach = [&trace](Work& work, SliceId launch, std::optional<Nanos> time = {}) {
        if (launch == none)
            return;
        work.launch = launch;
        work.launchTime = time.value_or(trace.slices[launch].start);
        work.module = trace.innermost(trace.slices[launch].track, Group::Modules, work.launchTime);
    };
    forEachWork(trace, control, [&](Work& work) { attach(work, calls.find(ids[work.slice].correlation)); });
    if (std::ranges::find(trace.work, none, &Work::launch) == trace.work.end())
        return;

    const FlowIndex arrows(std::move(flows));
    IdIndex ops;
    for (SliceId id = 0; id < trace.slices.size(); ++id)
        if (isOpOrAnnotation(trace.slices[id].kind))
            ops.add(ids[id].external, id);
    ops.finish();
    forEachWork(trace, control, [&](Work& work) {
        if (const Events::Flow* source = work.launch == none ? arrows.sourceOf(trace.slices[work.slice]) : nullptr)
            attach(work, trace.innermost(source->track, Group::Host, source->time), source->time);
        if (work.launch == none)
            attach(work, ops.find(ids[work.slice].external));
    });
}

} // namespace ts::traces
