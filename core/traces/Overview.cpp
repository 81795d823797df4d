#include "core/traces/Overview.h"

#include "core/base/Text.h"
#include "core/text/Unicode.h"
#include "core/traces/Categories.h"

#include <algorithm>
#include <map>

namespace ts::traces {
namespace {

/// Measures intervals that are given in the order of their starts.
class Union {
public:
    void add(const Slice& slice) {
        m_length += std::max<Nanos>(slice.end() - std::max(slice.start, m_end), 0);
        m_end = std::max(m_end, slice.end());
    }
    Nanos length() const { return m_length; }
    Nanos end() const { return m_end; }

private:
    Nanos m_length = 0;
    Nanos m_end = -never;
};

GpuUse useOf(const std::string& pid, std::vector<SliceId>& ids, const Trace& trace) {
    const auto startOf = [&](SliceId id) { return trace.slices[id].start; };
    if (!std::ranges::is_sorted(ids, {}, startOf))
        std::ranges::stable_sort(ids, {}, startOf);
    std::vector<std::optional<WorkType>> kernelTypes(trace.names.size());
    Union all;
    Union kernels;
    std::array<Union, workTypeNames.size()> byType;
    for (const SliceId id : ids) {
        const Slice& slice = trace.slices[id];
        WorkType type = WorkType::Memory;
        if (slice.kind == Kind::Kernel) {
            std::optional<WorkType>& known = kernelTypes[slice.name];
            type = known ? *known : known.emplace(typeOf(slice.kind, trace.names[slice.name]));
            kernels.add(slice);
        }
        all.add(slice);
        byType[static_cast<std::size_t>(type)].add(slice);
    }
    GpuUse use{pid, all.end() - startOf(ids.front()), all.length()};
    std::ranges::transform(byType, use.byType.begin(), &Union::length);
    use.overlap = use[WorkType::Compute] - kernels.length() + use[WorkType::Communication];
    return use;
}

std::vector<StepTimes> stepsOf(const Trace& trace, const Scope& scope) {
    std::vector<StepTimes> steps;
    for (const Step& step : trace.steps)
        if (scope.keeps(trace, step.slice))
            steps.push_back({step, trace.slices[step.slice].start - trace.origin, trace.slices[step.slice].duration});
    if (steps.empty())
        return steps;
    // Each launch's start, with the GPU time launched up to and including it.
    std::vector<std::pair<Nanos, Nanos>> launches{{-never, 0}};
    for (const Work& work : trace.work)
        if (scope.keeps(trace, work.launch))
            launches.emplace_back(trace.slices[work.launch].start, trace.slices[work.slice].duration);
    if (!std::ranges::is_sorted(launches, {}, &std::pair<Nanos, Nanos>::first))
        std::ranges::sort(launches);
    for (std::size_t i = 1; i < launches.size(); ++i)
        addTo(launches[i].second, launches[i - 1].second);
    const auto before = [&](Nanos time) {
        return std::ranges::lower_bound(launches, time, {}, &std::pair<Nanos, Nanos>::first)[-1].second;
    };
    for (StepTimes& step : steps)
        step.gpu = before(trace.slices[step.step.slice].end()) - before(trace.slices[step.step.slice].start);
    return steps;
}

} // namespace

WorkType typeOf(Kind kind, std::string_view name) {
    if (kind == Kind::Transfer)
        return WorkType::Memory;
    return isCollective(name) ? WorkType::Communication : WorkType::Compute;
}

Overview overviewOf(const Trace& trace, const Scope& scope) {
    Overview overview;
    Nanos first = never;
    Nanos last = -never;
    const auto count = [&](const Slice& slice) {
        ++overview.counts[static_cast<std::size_t>(slice.kind)];
        first = std::min(first, slice.start);
        last = std::max(last, slice.end());
    };
    for (const Slice& slice : trace.slices)
        if (!isOnGpu(slice.kind) && slice.kind != Kind::Marker && scope.contains(slice.start))
            count(slice);

    std::map<std::pair<std::size_t, std::string>, std::vector<SliceId>> byGpu;
    std::vector<std::vector<SliceId>*> gpuOfTrack;
    gpuOfTrack.reserve(trace.tracks.size());
    for (const Track& track : trace.tracks)
        gpuOfTrack.push_back(&byGpu[{characterCount(track.device), track.device}]);
    for (const Work& work : trace.work) {
        if (!scope.keeps(trace, work))
            continue;
        const Slice& slice = trace.slices[work.slice];
        count(slice);
        gpuOfTrack[slice.track]->push_back(work.slice);
        overview.unlinked += work.launch == none ? 1 : 0;
        addTo(overview.outsideModules, scope.keeps(trace, work.module) ? 0 : slice.duration);
    }
    for (auto& [key, ids] : byGpu)
        if (!ids.empty())
            overview.gpus.push_back(useOf(key.second, ids, trace));
    overview.duration = first == never ? 0 : last - first;
    overview.steps = stepsOf(trace, scope);
    return overview;
}

Scope scopeOfStep(const Trace& trace, std::int64_t number, const std::string& path) {
    if (const auto found = std::ranges::find(trace.steps, number, &Step::number); found != trace.steps.end())
        return {trace.slices[found->slice].start, trace.slices[found->slice].end()};
    std::vector<std::string> numbers(trace.steps.size());
    std::ranges::transform(trace.steps, numbers.begin(), [](const Step& step) { return std::to_string(step.number); });
    throw Error({.file = path,
                 .cause = "it has no step " + std::to_string(number),
                 .remedy = numbers.empty() ? "it has no steps at all" : "there are " + join(numbers, ", ")});
}

} // namespace ts::traces
