#pragma once

// Time by call stack, for a flame graph.
#include "core/traces/Study.h"

namespace ts::traces {

enum class Clock { Cpu, Gpu };

/// The calls of one name below one stack. Times are nanoseconds, and the arrays have an entry for each study.
struct StackFrame {
    /// Indices into the names and frames of the stacks.
    std::uint32_t name = 0;
    std::uint32_t parent = none;
    std::uint32_t depth = 0;
    /// One past its last descendant.
    std::uint32_t end = 0;
    /// Marker, if it stands for no event.
    Kind kind = Kind::Marker;
    std::array<std::int64_t, 2> calls{};
    std::array<double, 2> total{};
    /// Without the frames below it.
    std::array<double, 2> own{};
    /// Where it lies in the graph. The width is the mean of the totals, so that what only one study has is seen too.
    double offset = 0;
    double width = 0;
};

/// The modules, operators and kernels of one study or two as one tree, in which `Linear_0` and `Linear_1` are merged.
struct Stacks {
    static constexpr std::uint32_t root = 0;
    /// Deeper calls count as the own time of their ancestor.
    static constexpr std::uint32_t deepest = 256;

    std::vector<StudyPtr> studies;
    Clock clock = Clock::Cpu;
    /// Only if every study has modules, as stacks with and without them have nothing in common.
    bool hasModules = false;
    std::vector<std::string> names;
    /// In pre-order, the widest child first. Only the root may take no time.
    std::vector<StackFrame> frames;
    /// For each study, the frame that each slice counts in, or `none`. Empty if a study is a layerwise profile.
    std::array<std::vector<std::uint32_t>, 2> framesOfSlices;

    const std::string& name(std::uint32_t frame) const { return names[frames[frame].name]; }
    /// The names from below the root down to the frame.
    std::vector<std::string> pathOf(std::uint32_t frame) const;
    /// `none` if there is no such frame.
    std::uint32_t frameAt(const std::vector<std::string>& path) const;
    /// Empty unless the trace is counted.
    std::span<const std::uint32_t> framesOf(const Trace& trace) const;
};

using StacksPtr = std::shared_ptr<const Stacks>;

bool haveGpuTime(const std::vector<StudyPtr>& studies);

/// The threads of a trace are added up, and so are its streams. If a study is a layerwise profile, the stacks are those
/// of the summaries, in GPU time.
Stacks stacksOf(std::vector<StudyPtr> studies, Clock clock, const Control& control = {});

} // namespace ts::traces
