#pragma once

#include "core/base/Error.h"

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace ts::traces {

using Nanos = std::int64_t;
/// A slice's place among those of its file.
using SliceId = std::uint32_t;
inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
inline constexpr Nanos never = std::numeric_limits<Nanos>::max();

inline double micros(Nanos time) {
    return static_cast<double>(time) / 1000;
}

/// Adds a duration to a total, which stops at its limit.
inline void addTo(Nanos& total, Nanos duration) {
    if (__builtin_add_overflow(total, duration, &total))
        total = never;
}

/// Of host slices with the same times, the earlier kind is the outer one.
enum class Kind : std::uint8_t { Annotation, Op, Runtime, Python, Module, Kernel, Transfer, Marker };
inline constexpr std::array<std::string_view, 8> kindNames{"annotation", "op",     "runtime",  "python",
                                                           "module",     "kernel", "transfer", "marker"};
inline std::string_view nameOf(Kind kind) {
    return kindNames[static_cast<std::size_t>(kind)];
}
inline bool isOpOrAnnotation(Kind kind) {
    return kind <= Kind::Op;
}
inline bool isOnGpu(Kind kind) {
    return kind == Kind::Kernel || kind == Kind::Transfer;
}

/// The slices of a track nest only with those of their own group.
enum class Group : std::uint8_t { Markers, Modules, Host, Gpu, Python };
inline constexpr std::array allGroups{Group::Markers, Group::Modules, Group::Host, Group::Gpu, Group::Python};
Group groupOf(Kind kind);

struct Slice {
    Nanos start = 0;
    Nanos duration = 0;
    /// Indices into the trace's names, tracks and details.
    std::uint32_t name = 0;
    std::uint32_t track = 0;
    std::uint32_t details = 0;
    Kind kind = Kind::Op;

    Nanos end() const { return start + duration; }
};

/// Whether a slice that starts no later than `inner` is around it, and does not merely overlap it.
inline bool encloses(const Slice& outer, const Slice& inner) {
    return outer.end() > inner.start && outer.end() >= inner.end();
}

struct Track {
    std::string pid;
    std::string tid;
    /// The pid under which its work is totalled: its own, unless a device is spread over several processes.
    std::string device;
    /// It holds the b and e events of a thread, which run beside its calls and beside one another.
    bool isAsync = false;
    /// Empty if the file gives none.
    std::string processName;
    std::string name;
    /// Each by start, outer slices first.
    std::array<std::vector<SliceId>, allGroups.size()> groups;

    const std::vector<SliceId>& operator[](Group group) const { return groups[static_cast<std::size_t>(group)]; }
};

/// A GPU slice and what caused it.
struct Work {
    SliceId slice = none;
    SliceId launch = none;
    SliceId module = none;
    Nanos launchTime = 0;
};

/// In time order.
struct Samples {
    std::vector<Nanos> times;
    std::vector<double> values;
};

struct MemoryCurve {
    std::string device;
    Samples allocated;
    std::optional<double> peakReserved;
};

struct Counter {
    std::string pid;
    std::string name;
    std::string series;
    Samples samples;
};

struct Step {
    std::int64_t number = 0;
    SliceId slice = none;
};

inline constexpr std::string_view chromeFormat = "chrome";

/// One trace file, nested and linked.
struct Trace {
    /// Of the file, as JSON output names it.
    std::string_view format = chromeFormat;
    std::vector<std::string> names;
    /// The arguments worth showing, as the members of a JSON object.
    std::vector<std::string> details;
    std::vector<Track> tracks;
    std::vector<Slice> slices;
    /// For each host slice and module, the one around it.
    std::vector<SliceId> parents;
    /// One for each GPU slice, in the order of `slices`.
    std::vector<Work> work;
    std::vector<Step> steps;
    std::vector<MemoryCurve> memory;
    std::vector<Counter> counters;
    std::int64_t events = 0;
    /// The first start of any slice but a marker.
    Nanos origin = 0;

    const std::string& nameOf(SliceId slice) const { return names[slices[slice].name]; }
    /// Null unless it is a GPU slice.
    const Work* workOf(SliceId slice) const;
    /// The nearest op or annotation at or above a host slice.
    SliceId opAt(SliceId slice) const;
    /// The innermost of a track's host slices or modules at a time.
    SliceId innermost(std::uint32_t track, Group group, Nanos time) const;
};

using TracePtr = std::shared_ptr<const Trace>;

/// The part of a trace that is counted: the non-GPU slices that start in a range of time, and what they launch.
struct Scope {
    Nanos from = -never;
    Nanos to = never;
    /// Counts the GPU slices that start in the range, whenever they were launched.
    bool takesGpuByOwnTime = false;

    bool isWhole() const { return from == -never && to == never; }
    bool contains(Nanos time) const { return time >= from && time < to; }
    /// For any slice but a GPU one. `none` is not kept.
    bool keeps(const Trace& trace, SliceId slice) const { return slice != none && contains(trace.slices[slice].start); }
    bool keeps(const Trace& trace, const Work& work) const {
        return isWhole() || keeps(trace, takesGpuByOwnTime ? work.slice : work.launch);
    }
    /// Those of a track's group that start in the range.
    std::span<const SliceId> among(const Trace& trace, const std::vector<SliceId>& sorted) const;
    bool operator==(const Scope&) const = default;
};

inline constexpr std::string_view modulePrefix = "nn.Module: ";

/// A name for a narrow place: a module's without its prefix, a C++ kernel's without its result, parameters and the
/// commonest namespaces.
std::string briefName(std::string_view name);

/// PyTorch's "ProfilerStep#N", or Paddle's "ProfileStep#N".
inline bool isStepName(std::string_view name) {
    return name.starts_with("ProfilerStep#") || name.starts_with("ProfileStep#");
}
/// Its N.
std::optional<std::int64_t> stepNamed(std::string_view name);

} // namespace ts::traces
