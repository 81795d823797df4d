#include "app/gui/traceplots/Chart.h"

#include "app/gui/plots/Ink.h"
#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/tables/Table.h"

#include <QObject>

#include <algorithm>

namespace ts::gui {
namespace {

using namespace traces;

Chart::Section curveSection(const Chart& chart, const QString& title, const Samples& samples, bool isBytes) {
    const auto times = std::make_shared<std::vector<double>>(samples.times.size());
    std::ranges::transform(samples.times, times->begin(), [&](Nanos time) { return chart.timeOf(time); });
    return {.title = title, .curve = Line(times, samples.values), .isBytes = isBytes};
}

/// GPU streams come first, as they are shallow and most often the question. Python stacks are deep, and start closed.
std::vector<Chart::Section> sectionsOf(const Chart& chart, const Control& control) {
    const Trace& trace = *chart.trace;
    std::vector<std::vector<Lane>> lanes(trace.tracks.size());
    parallelFor(lanes.size(), [&](std::size_t track) { lanes[track] = lanesOf(trace, trace.tracks[track], control); });
    std::vector<std::size_t> order = allRows(lanes.size());
    std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
        const Track& first = trace.tracks[a];
        const Track& second = trace.tracks[b];
        return first.pid != second.pid   ? naturalLess(first.pid, second.pid)
               : first.tid != second.tid ? naturalLess(first.tid, second.tid)
                                         : !first.isAsync && second.isAsync;
    });

    enum Part : std::uint8_t { Gpus, Hosts, Curves, Pythons, Others, PartCount };
    std::array<std::vector<Chart::Section>, PartCount> parts;
    for (const std::size_t at : order) {
        const Track& track = trace.tracks[at];
        const Part part = !track[Group::Gpu].empty()                                      ? Gpus
                          : !track[Group::Host].empty() || !track[Group::Modules].empty() ? Hosts
                                                                                          : Others;
        Chart::Section own{trackTitle(track), part != Others, static_cast<std::uint32_t>(at)};
        Chart::Section python{QObject::tr("%1: Python").arg(own.title), false, own.track};
        for (Lane& lane : lanes[at])
            (lane.group == Group::Python ? python : own).lanes.push_back(std::move(lane));
        if (part == Others)
            own.title = QObject::tr("%1: markers").arg(own.title);
        if (!own.lanes.empty())
            parts[part].push_back(std::move(own));
        if (!python.lanes.empty())
            parts[Pythons].push_back(std::move(python));
    }
    for (const MemoryCurve& memory : trace.memory)
        parts[Curves].push_back(
            curveSection(chart, QObject::tr("Memory of %1").arg(shown(memory.device)), memory.allocated, true));
    for (const Counter& counter : trace.counters)
        parts[Curves].push_back(
            curveSection(chart, shown(counter.name + ": " + counter.series), counter.samples, false));
    std::vector<Chart::Section> sections;
    for (std::vector<Chart::Section>& part : parts)
        std::ranges::move(part, std::back_inserter(sections));
    if (!sections.empty())
        sections.front().startsOpen = true;
    return sections;
}

Interval boundsOf(const Chart& chart) {
    Interval counted;
    Interval markers;
    for (const Chart::Section& section : chart.sections) {
        if (section.curve)
            counted.include(section.curve->xRange());
        for (const Lane& lane : section.lanes)
            (lane.group == Group::Markers ? markers : counted)
                .include({chart.extentOf(lane.slices.front()).low, chart.extentOf(lane.slices.back()).high});
    }
    const Interval bounds = counted.low <= counted.high   ? counted
                            : markers.low <= markers.high ? markers
                                                          : Interval{0, 0};
    return {bounds.low, std::max(bounds.high, bounds.low + 1000)};
}

void measureLoads(Chart& chart) {
    chart.hostLoad.resize(Chart::bins);
    chart.gpuLoad.resize(chart.trace->work.empty() ? 0 : Chart::bins);
    const auto binOf = [&](Nanos time) {
        return std::clamp((chart.timeOf(time) - chart.bounds.low) / chart.bounds.length() * Chart::bins, 0.0,
                          Chart::bins - 1e-6);
    };
    for (const Slice& slice : chart.trace->slices) {
        const double from = binOf(slice.start);
        if (groupOf(slice.kind) == Group::Host)
            ++chart.hostLoad[static_cast<std::size_t>(from)];
        const double to = isOnGpu(slice.kind) ? binOf(slice.end()) : -1;
        for (auto bin = static_cast<std::size_t>(from); static_cast<double>(bin) < to; ++bin)
            chart.gpuLoad[bin] =
                std::min(1.0, chart.gpuLoad[bin] + std::min(to, bin + 1.0) - std::max<double>(from, bin));
    }
}

} // namespace

Chart::Chart(TracePtr shownTrace, const Control& control) : trace(std::move(shownTrace)) {
    sections = sectionsOf(*this, control);
    bounds = boundsOf(*this);
    measureLoads(*this);
}

Chart::Place Chart::placeOf(SliceId id) const {
    const auto startOf = [this](SliceId slice) { return trace->slices[slice].start; };
    for (std::size_t at = 0; at < sections.size(); ++at)
        for (std::size_t lane = 0; sections[at].track == trace->slices[id].track && lane < sections[at].lanes.size();
             ++lane)
            if (std::ranges::count(std::ranges::equal_range(sections[at].lanes[lane].slices, startOf(id), {}, startOf),
                                   id) > 0)
                return {at, lane};
    throw std::logic_error("a slice is in no lane");
}

Highlight::Highlight(ChartPtr chart, const std::function<bool(SliceId)>& isWanted, const Control& control)
    : m_chart(std::move(chart)) {
    for (const Chart::Section& section : m_chart->sections) {
        m_places.emplace_back();
        for (const Lane& lane : section.lanes) {
            control.check();
            std::vector<std::uint32_t>& places = m_places.back().emplace_back();
            for (std::uint32_t place = 0; place < lane.slices.size(); ++place)
                if (isWanted(lane.slices[place]))
                    places.push_back(place);
            m_count += places.size();
        }
    }
}

bool Highlight::touches(Chart::Place place, const Block& block) const {
    const std::vector<std::uint32_t>& places = m_places[place.section][place.lane];
    const auto found = std::ranges::lower_bound(places, block.first);
    return found != places.end() && *found < block.end;
}

SliceId Highlight::next(SliceId from, int direction) const {
    const auto keyOf = [&](SliceId id) {
        return id == none ? std::pair(-never, -never)
                          : std::pair(direction * m_chart->trace->slices[id].start, direction * Nanos{id});
    };
    SliceId best = none;
    for (std::size_t section = 0; section < m_places.size(); ++section) {
        for (std::size_t lane = 0; lane < m_places[section].size(); ++lane) {
            const std::vector<SliceId>& ids = m_chart->sections[section].lanes[lane].slices;
            const auto consider = [&](const auto& first, const auto& end) {
                const auto found = std::partition_point(
                    first, end, [&](std::uint32_t place) { return keyOf(ids[place]) <= keyOf(from); });
                if (found != end && (best == none || keyOf(ids[*found]) < keyOf(best)))
                    best = ids[*found];
            };
            const std::vector<std::uint32_t>& places = m_places[section][lane];
            direction > 0 ? consider(places.begin(), places.end()) : consider(places.rbegin(), places.rend());
        }
    }
    return best == none && from != none ? next(none, direction) : best;
}

QString trackTitle(const Track& track) {
    if (track.pid.empty() && track.tid.empty())
        return QObject::tr("No process");
    const bool isGpu = !track[Group::Gpu].empty();
    const std::string process =
        !track.processName.empty() ? track.processName : (isGpu ? "GPU " : "Process ") + track.pid;
    const std::string thread = track.name.empty() ? (isGpu ? "stream " : "thread ") + track.tid : track.name;
    return shown(process + ", " + std::string(trimmed(thread)) + (track.isAsync ? ", async" : ""));
}

} // namespace ts::gui
