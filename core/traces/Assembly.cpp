#include "core/traces/Assembly.h"

#include "core/base/Text.h"
#include "core/json/JsonCursor.h"

#include <algorithm>
#include <map>
#include <set>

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

/// Returns how many B and E events have no partner.
std::pair<std::int64_t, std::int64_t> joinBeginsAndEnds(Events& events) {
    std::vector<Slice>& slices = events.slices;
    std::vector<SliceId> halves;
    for (SliceId id = 0; id < slices.size(); ++id)
        if ((events.traits[id] & (Events::IsBegin | Events::IsEnd)) != 0)
            halves.push_back(id);
    if (halves.empty())
        return {};
    Nanos latest = -never;
    for (SliceId id = 0; id < slices.size(); ++id)
        if ((events.traits[id] & Events::IsInstant) == 0)
            latest = std::max(latest, slices[id].end());
    std::ranges::stable_sort(halves, {}, [&](SliceId id) { return slices[id].start; });

    std::vector<std::vector<SliceId>> open(events.tracks.size());
    std::int64_t loneBegins = 0;
    std::int64_t loneEnds = 0;
    for (const SliceId id : halves) {
        std::vector<SliceId>& stack = open[slices[id].track];
        if ((events.traits[id] & Events::IsBegin) != 0) {
            slices[id].duration = latest - slices[id].start;
            stack.push_back(id);
            ++loneBegins;
        } else if (stack.empty()) {
            ++loneEnds;
        } else {
            slices[stack.back()].duration = slices[id].start - slices[stack.back()].start;
            mergeArguments(events, stack.back(), id);
            stack.pop_back();
            --loneBegins;
        }
    }
    std::size_t kept = 0;
    for (SliceId id = 0; id < slices.size(); ++id) {
        if ((events.traits[id] & Events::IsEnd) != 0)
            continue;
        slices[kept] = slices[id];
        events.ids[kept] = events.ids[id];
        events.traits[kept++] = events.traits[id];
    }
    slices.resize(kept);
    return {loneBegins, loneEnds};
}

std::vector<Track> tracksOf(const Events& events) {
    std::vector<Track> tracks(events.tracks.size());
    for (std::uint32_t at = 1; at < tracks.size(); ++at) {
        const std::string& key = events.tracks[at];
        const std::size_t separator = key.find(trackSeparator);
        tracks[at] = {key.substr(0, separator), key.substr(separator + 1)};
    }
    std::map<std::string, std::string> processes;
    for (const Events::Naming& naming : events.namings)
        (naming.isOfProcess ? processes[tracks[naming.track].pid] : tracks[naming.track].name) =
            events.names[naming.name];
    for (Track& track : tracks)
        track.processName = processes[track.pid];
    return tracks;
}

/// XLA draws the same work on several tracks of a device, of which one sort counts.
enum class Role { Usual, DeviceWork, DeviceEcho };

std::vector<Role> rolesOf(const std::vector<Track>& tracks) {
    std::set<std::string> withStreams;
    for (const Track& track : tracks)
        if (track.name.starts_with("Stream"))
            withStreams.insert(track.pid);
    std::vector<Role> roles;
    for (const Track& track : tracks) {
        const bool counts =
            withStreams.contains(track.pid) ? track.name.starts_with("Stream") : track.name == "XLA Ops";
        roles.push_back(!track.processName.starts_with("/device:") ? Role::Usual
                        : counts                                   ? Role::DeviceWork
                                                                   : Role::DeviceEcho);
    }
    return roles;
}

Kind kindOf(Kind ofCategory, std::uint8_t traits, std::string_view name, Role role) {
    const bool hasNoCategory = (traits & Events::HasNoCategory) != 0;
    if ((traits & Events::IsInstant) != 0 || role == Role::DeviceEcho)
        return Kind::Marker;
    if (role == Role::DeviceWork)
        return name.starts_with("Memcpy") || name.starts_with("Memset") || (traits & Events::HasTransferDetails) != 0
                   ? Kind::Transfer
                   : Kind::Kernel;
    if (ofCategory == Kind::Python || (hasNoCategory && name.starts_with('$')))
        return name.starts_with(modulePrefix) ? Kind::Module : Kind::Python;
    if (hasNoCategory && (traits & Events::HasCorrelationId) != 0)
        return Kind::Runtime;
    return ofCategory == Kind::Op && name.starts_with(stepPrefix) ? Kind::Annotation : ofCategory;
}

void classify(Trace& trace, const std::vector<std::uint8_t>& traits) {
    const std::vector<Role> roles = rolesOf(trace.tracks);
    Nanos origin = never;
    for (SliceId id = 0; id < trace.slices.size(); ++id) {
        Slice& slice = trace.slices[id];
        const std::string& name = trace.names[slice.name];
        slice.kind = kindOf(slice.kind, traits[id], name, roles[slice.track]);
        origin = slice.kind == Kind::Marker ? origin : std::min(origin, slice.start);
        if (!isOpOrAnnotation(slice.kind))
            continue;
        std::optional<std::int64_t> step = stepNamed(name);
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
    const auto [loneBegins, loneEnds] = joinBeginsAndEnds(events);
    if (loneBegins > 0)
        warnings.push_back(
            {.file = path, .cause = counted(loneBegins, "unmatched B event") + ", taken to last until the trace ends"});
    if (loneEnds > 0)
        warnings.push_back({.file = path, .cause = "dropped " + counted(loneEnds, "unmatched E event")});

    const auto trace = std::make_shared<Trace>();
    trace->events = events.events;
    trace->tracks = tracksOf(events);
    trace->names = std::move(events.names).texts();
    trace->details = std::move(events.details).texts();
    trace->slices = std::move(events.slices);
    trace->memory = memoryOf(events.allocations);
    trace->counters = countersOf(events.counts, *trace);
    classify(*trace, events.traits);
    nest(*trace, control);
    control.report(0.5);
    link(*trace, events.ids, std::move(events.flows), control);
    return trace;
}

} // namespace ts::traces
