#include "core/traces/Stacks.h"

#include "core/traces/Interner.h"

#include <algorithm>
#include <numeric>

namespace ts::traces {
namespace {

class StackBuilder {
public:
    StackBuilder(Stacks& stacks, const Control& control)
        : m_stacks(stacks), m_control(control), m_frames{{.name = m_names("all")}} {}

    void addSummary(std::size_t side) {
        const Layers& layers = *m_stacks.studies[side]->summary;
        std::vector<std::uint32_t> frames;
        frames.reserve(layers.rows.size());
        for (const LayerRow& row : layers.rows) {
            const std::uint32_t above = row.parent == none ? Stacks::root : frames[row.parent];
            frames.push_back(below(above, m_names(layers.names[row.name]), row.isKernel ? Kind::Kernel : Kind::Module));
            if (frames.back() == above)
                continue;
            m_frames[frames.back()].calls[side] += row.invocations;
            m_frames[frames.back()].own[side] += static_cast<double>(row.gpu);
            m_frames[above].own[side] -= static_cast<double>(row.gpu);
        }
    }

    void addTrace(std::size_t side) {
        const Study& study = *m_stacks.studies[side];
        const Trace& trace = *study.profile->trace;
        std::vector<std::uint32_t>& frameOf = m_stacks.framesOfSlices[side];
        frameOf.assign(trace.slices.size(), none);
        m_nameOf.assign(trace.names.size(), none);
        for (const Track& track : trace.tracks)
            addTrack(side, track);
        if (m_stacks.clock == Clock::Gpu)
            addWork(side);
        // Calls outside the scope had frames only for the sake of what lies below them.
        for (SliceId id = 0; id < frameOf.size(); ++id)
            if (const Slice& slice = trace.slices[id];
                !isOnGpu(slice.kind) && (!hasFrame(slice) || !study.scope.contains(slice.start)))
                frameOf[id] = none;
    }

    void finish() && {
        const std::size_t sides = m_stacks.studies.size();
        for (std::size_t at = m_frames.size(); at-- > 0;) {
            StackFrame& frame = m_frames[at];
            for (std::size_t side = 0; side < sides; ++side) {
                frame.own[side] = std::max(frame.own[side], 0.0); // calls that overlap can outlast their caller
                frame.total[side] += frame.own[side];
                if (frame.parent != none)
                    m_frames[frame.parent].total[side] += frame.total[side];
            }
            frame.width = (frame.total[0] + frame.total[1]) / static_cast<double>(sides);
            ++frame.end; // for now, the size of its subtree
            if (frame.parent != none && frame.width > 0)
                m_frames[frame.parent].end += frame.end;
        }
        const std::vector<std::uint32_t> places = arrange();
        for (std::vector<std::uint32_t>& frames : m_stacks.framesOfSlices)
            for (std::uint32_t& frame : frames)
                frame = frame == none ? none : places[frame];
        m_stacks.names = std::move(m_names).texts();
    }

private:
    /// In GPU time, a kernel lies right below its operator, and not below the call of the runtime.
    bool hasFrame(const Slice& slice) const { return slice.kind != Kind::Runtime || m_stacks.clock == Clock::Cpu; }

    std::uint32_t below(std::uint32_t parent, std::uint32_t name, Kind kind) {
        if (m_frames[parent].depth == Stacks::deepest)
            return parent;
        const auto [found, isNew] = m_children.try_emplace(std::uint64_t{parent} << 32U | name, m_frames.size());
        if (isNew)
            m_frames.push_back({.name = name, .parent = parent, .depth = m_frames[parent].depth + 1, .kind = kind});
        return found->second;
    }

    std::uint32_t below(std::uint32_t parent, const Trace& trace, const Slice& slice) {
        std::uint32_t& name = m_nameOf[slice.name];
        if (const std::string& text = trace.names[slice.name]; name == none)
            name = slice.kind == Kind::Module ? m_names(withoutNumber(briefName(text))) : m_names(opRowName(text));
        return below(parent, name, slice.kind);
    }

    /// The trace nests modules and calls apart, so they are nested again here, together.
    void addTrack(std::size_t side, const Track& track) {
        const Study& study = *m_stacks.studies[side];
        const Trace& trace = *study.profile->trace;
        std::vector<std::uint32_t>& frameOf = m_stacks.framesOfSlices[side];
        std::span<const SliceId> calls = track[Group::Host];
        std::span<const SliceId> modules = m_stacks.hasModules ? track[Group::Modules] : std::span<const SliceId>();
        const auto orderOf = [&](SliceId id) { return std::pair(trace.slices[id].start, -trace.slices[id].duration); };
        std::vector<SliceId> open;
        while (!calls.empty() || !modules.empty()) {
            m_control.check();
            std::span<const SliceId>& next =
                calls.empty() || (!modules.empty() && orderOf(modules.front()) <= orderOf(calls.front())) ? modules
                                                                                                          : calls;
            const SliceId id = std::exchange(next, next.subspan(1)).front();
            const Slice& slice = trace.slices[id];
            while (!open.empty() && !encloses(trace.slices[open.back()], slice))
                open.pop_back();
            const SliceId parent = track.isAsync ? trace.parents[id] : open.empty() ? none : open.back();
            open.push_back(id);
            const std::uint32_t above = parent == none ? Stacks::root : frameOf[parent];
            frameOf[id] = hasFrame(slice) ? below(above, trace, slice) : above;
            if (frameOf[id] == above || !study.scope.contains(slice.start))
                continue;
            const double time = m_stacks.clock == Clock::Cpu ? static_cast<double>(slice.duration) : 0;
            ++m_frames[frameOf[id]].calls[side];
            m_frames[frameOf[id]].own[side] += time;
            m_frames[above].own[side] -= study.scope.keeps(trace, parent) ? time : 0;
        }
    }

    void addWork(std::size_t side) {
        const Study& study = *m_stacks.studies[side];
        const Trace& trace = *study.profile->trace;
        std::vector<std::uint32_t>& frameOf = m_stacks.framesOfSlices[side];
        for (const Work& work : trace.work) {
            m_control.check();
            if (!study.scope.keeps(trace, work))
                continue;
            const std::uint32_t above = work.launch == none
                                            ? below(Stacks::root, m_names("launch not recorded"), Kind::Marker)
                                            : frameOf[work.launch];
            const std::uint32_t frame = frameOf[work.slice] = below(above, trace, trace.slices[work.slice]);
            m_frames[frame].calls[side] += frame == above ? 0 : 1;
            m_frames[frame].own[side] += static_cast<double>(trace.slices[work.slice].duration);
        }
    }

    /// Hands over the frames that take any time, and returns the new place of each.
    std::vector<std::uint32_t> arrange() {
        std::vector<std::uint32_t> order(m_frames.size());
        std::iota(order.begin(), order.end(), 0);
        std::erase_if(order, [this](std::uint32_t at) { return at == Stacks::root || m_frames[at].width == 0; });
        std::ranges::sort(order, {},
                          [this](std::uint32_t at) { return std::tuple(m_frames[at].depth, -m_frames[at].width, at); });
        std::vector<StackFrame>& placed = m_stacks.frames;
        placed.assign(order.size() + 1, m_frames.front());
        std::vector<std::uint32_t> places(m_frames.size(), none);
        places.front() = Stacks::root;
        // By place: where the next child goes, among the frames and in the graph.
        std::vector<std::pair<std::uint32_t, double>> vacant(placed.size(), {1, 0});
        for (const std::uint32_t at : order) {
            StackFrame frame = m_frames[at];
            frame.parent = places[frame.parent];
            std::tie(places[at], frame.offset) = vacant[frame.parent];
            frame.end += places[at];
            vacant[frame.parent] = {frame.end, frame.offset + frame.width};
            vacant[places[at]] = {places[at] + 1, frame.offset};
            placed[places[at]] = frame;
        }
        return places;
    }

    Stacks& m_stacks;
    const Control& m_control;
    Interner m_names;
    /// For each name of the trace in hand.
    std::vector<std::uint32_t> m_nameOf;
    /// A parent precedes its children.
    std::vector<StackFrame> m_frames;
    std::unordered_map<std::uint64_t, std::uint32_t> m_children;
};

} // namespace

std::vector<std::string> Stacks::pathOf(std::uint32_t frame) const {
    std::vector<std::string> path;
    for (; frame != root; frame = frames[frame].parent)
        path.push_back(name(frame));
    std::ranges::reverse(path);
    return path;
}

std::uint32_t Stacks::frameAt(const std::vector<std::string>& path) const {
    std::uint32_t frame = root;
    for (const std::string& wanted : path) {
        const std::uint32_t end = frames[frame++].end;
        while (frame < end && name(frame) != wanted)
            frame = frames[frame].end;
        if (frame == end)
            return none;
    }
    return frame;
}

std::span<const std::uint32_t> Stacks::framesOf(const Trace& trace) const {
    for (std::size_t side = 0; side < studies.size(); ++side)
        if (studies[side]->profile->trace.get() == &trace)
            return framesOfSlices[side];
    return {};
}

bool haveGpuTime(const std::vector<StudyPtr>& studies) {
    return std::ranges::all_of(
        studies, [](const StudyPtr& each) { return each->phase || !each->profile->overview.gpus.empty(); });
}

Stacks stacksOf(std::vector<StudyPtr> studies, Clock clock, const Control& control) {
    const bool isLayerwise = std::ranges::any_of(studies, [](const StudyPtr& each) { return each->phase != nullptr; });
    const bool hasModules = isLayerwise || std::ranges::all_of(studies, [](const StudyPtr& each) {
                                return each->profile->overview.counts[static_cast<std::size_t>(Kind::Module)] > 0;
                            });
    Stacks stacks{std::move(studies), isLayerwise ? Clock::Gpu : clock, hasModules};
    StackBuilder builder(stacks, control);
    for (std::size_t side = 0; side < stacks.studies.size(); ++side)
        isLayerwise ? builder.addSummary(side) : builder.addTrace(side);
    std::move(builder).finish();
    return stacks;
}

} // namespace ts::traces
