#include "core/traces/Assembly.h"

#include "core/base/Text.h"
#include "core/json/JsonCursor.h"

#include <algorithm>
#include <map>

namespace ts::traces {
namespace {

std::vector<Track> tracksOf(const Events& events) {
    std::map<std::string, std::string> processes;
    std::map<std::string, std::string> threads;
    for (const Events::Naming& naming : events.namings) {
        const std::string& key = events.tracks[naming.track];
        (naming.isOfProcess ? processes[key.substr(0, key.find(trackSeparator))] : threads[key]) =
            events.names[naming.name];
    }
    std::vector<Track> tracks(events.tracks.size());
    for (std::uint32_t at = 1; at < tracks.size(); ++at) {
        const std::vector<std::string_view> parts = split(events.tracks[at], {&trackSeparator, 1});
        const std::string pid(parts[0]);
        const std::string tid(parts[1]);
        const std::string thread = events.tracks[at].substr(0, pid.size() + 1 + tid.size());
        tracks[at] = {pid, tid, pid, parts.size() > 2, processes[pid], threads[thread]};
    }
    return tracks;
}

/// Paddle ends each name with its duration, as in "matmul[1.250 ms]", which would give every call a row of its own.
std::string_view withoutDuration(std::string_view name) {
    constexpr std::size_t unitSize = 4;
    const std::size_t open =
        name.ends_with(" ms]") || name.ends_with(" us]") ? name.rfind('[') : std::string_view::npos;
    return open != std::string_view::npos &&
                   parseNumber<double>(name.substr(open + 1, name.size() - unitSize - open - 1))
               ? name.substr(0, open)
               : name;
}

void takeDurationsOutOfNames(Events& events) {
    std::vector<std::uint32_t> plain(events.names.size());
    bool changes = false;
    for (std::uint32_t name = 0; name < plain.size(); ++name) {
        const std::string_view shorter = withoutDuration(events.names[name]);
        plain[name] = shorter.size() == events.names[name].size() ? name : events.names(shorter);
        changes = changes || plain[name] != name;
    }
    for (Slice& slice : changes ? events.slices : std::span<Slice>())
        slice.name = plain[slice.name];
}

/// A profiler that failed to time an event writes 0 for both its ts and its dur. That is told from a trace that starts
/// at 0 by the gap before the others, which must be longer than they last; much longer, if it is under a second.
void dropUntimed(Events& events, const Trace& trace, const std::string& path, std::vector<Problem>& warnings) {
    constexpr Nanos millisecond = 1'000'000;
    const auto isAtZero = [&events](SliceId id) {
        return events.slices[id].start == 0 && events.slices[id].duration == 0 &&
               (events.traits[id] & Events::IsInstant) == 0;
    };
    std::int64_t count = 0;
    std::uint32_t firstName = 0;
    Nanos first = never;
    Nanos last = -never;
    for (SliceId id = 0; id < events.slices.size(); ++id) {
        const Slice& slice = events.slices[id];
        if (isAtZero(id)) {
            firstName = count++ == 0 ? slice.name : firstName;
        } else if (slice.kind != Kind::Marker) {
            first = std::min(first, slice.start);
            last = std::max(last, slice.end());
        }
    }
    if (count == 0 || first == never || first < millisecond ||
        (first < 1000 * millisecond ? first / 100 : first) <= last - first)
        return;
    events.eraseSlicesIf(isAtZero);
    warnings.push_back({.file = path,
                        .cause = "left out " + counted(count, "untimed event") +
                                 ", with ts and dur 0 long before all others; the first is '" +
                                 briefName(trace.names[firstName]) + "'"});
}

void warnOfUncounted(const Events& events, const std::string& path, std::vector<Problem>& warnings) {
    constexpr std::size_t mostKinds = 8;
    std::vector<std::pair<std::string, std::int64_t>> kinds(events.uncounted.begin(), events.uncounted.end());
    std::ranges::stable_sort(kinds, std::greater(), &std::pair<std::string, std::int64_t>::second);
    std::int64_t total = 0;
    std::vector<std::string> parts;
    for (const auto& [what, count] : kinds) {
        total += count;
        if (parts.size() < mostKinds)
            parts.push_back(grouped(count) + " " + what);
    }
    if (kinds.size() > mostKinds)
        parts.push_back("and " + counted(static_cast<std::int64_t>(kinds.size() - mostKinds), "other kind"));
    if (!kinds.empty())
        warnings.push_back({.file = path,
                            .cause = "no table counts " + counted(total, "event") +
                                     (kinds.size() == 1 ? " " + kinds.front().first : ": " + join(parts, ", "))});
}

void findOriginAndSteps(Trace& trace, const std::vector<Events::Traits>& traits) {
    Nanos origin = never;
    for (SliceId id = 0; id < trace.slices.size(); ++id) {
        const Slice& slice = trace.slices[id];
        origin = slice.kind == Kind::Marker ? origin : std::min(origin, slice.start);
        if (!isOpOrAnnotation(slice.kind))
            continue;
        std::optional<std::int64_t> step = stepNamed(trace.names[slice.name]);
        if (!step && (traits[id] & Events::HasStepNumber) != 0)
            forEachMember(trace.details[slice.details], [&](std::string_view key, const Token& value) {
                step = key == "step_num" ? value.integer() : step;
            });
        if (step)
            trace.steps.push_back({*step, id});
    }
    trace.origin = origin == never ? 0 : origin;
    std::ranges::stable_sort(trace.steps, {}, [&](const Step& step) { return trace.slices[step.slice].start; });
}

std::vector<MemoryCurve> memoryOf(std::vector<Events::Allocation>& allocations) {
    std::ranges::stable_sort(allocations, {}, &Events::Allocation::time);
    std::map<std::string, MemoryCurve> curves;
    std::map<std::string, double> sums;
    for (const Events::Allocation& sample : allocations) {
        const std::string device =
            sample.deviceType == 0 ? "cpu"
                                   : (sample.deviceType == 1 ? "cuda" : "device" + std::to_string(sample.deviceType)) +
                                         ":" + std::to_string(sample.deviceId);
        MemoryCurve& curve = curves[device];
        curve.allocated.times.push_back(sample.time);
        curve.allocated.values.push_back(sample.allocated.value_or(sums[device] += sample.bytes));
        curve.peakReserved = std::max(curve.peakReserved, sample.reserved);
    }
    std::vector<MemoryCurve> sorted;
    for (auto& [device, curve] : curves)
        sorted.emplace_back(std::move(curve)).device = device;
    return sorted;
}

std::vector<Counter> countersOf(std::vector<Events::Count>& counts, const Trace& trace) {
    std::ranges::stable_sort(counts, {}, &Events::Count::time);
    std::map<std::array<std::string_view, 3>, Samples> series;
    for (const Events::Count& count : counts) {
        Samples& samples = series[{trace.tracks[count.track].pid, trace.names[count.name], trace.names[count.series]}];
        samples.times.push_back(count.time);
        samples.values.push_back(count.value);
    }
    std::vector<Counter> sorted;
    sorted.reserve(series.size());
    for (auto& [key, samples] : series)
        sorted.push_back({std::string(key[0]), std::string(key[1]), std::string(key[2]), std::move(samples)});
    return sorted;
}

} // namespace

TracePtr assemble(Events events, const std::string& path, std::vector<Problem>& warnings, const Control& control) {
    if (events.slices.size() >= none)
        throw Error({.file = path, .cause = "it has more than four billion slices"});
    takeDurationsOutOfNames(events);
    joinHalves(events, path, warnings);

    const auto trace = std::make_shared<Trace>();
    trace->format = events.format;
    trace->events = events.events;
    trace->tracks = tracksOf(events);
    trace->names = std::move(events.names).texts();
    trace->details = std::move(events.details).texts();
    classify(*trace, events);
    dropUntimed(events, *trace, path, warnings);
    warnOfUncounted(events, path, warnings);
    trace->slices = std::move(events.slices);
    trace->memory = memoryOf(events.allocations);
    trace->counters = countersOf(events.counts, *trace);
    findOriginAndSteps(*trace, events.traits);
    nest(*trace, events.ids, control);
    control.report(0.5);
    link(*trace, events.ids, std::move(events.flows), control);
    return trace;
}

} // namespace ts::traces
