#include "core/traces/Trace.h"

#include "core/base/Text.h"

#include <algorithm>

namespace ts::traces {

Group groupOf(Kind kind) {
    switch (kind) {
    case Kind::Python: return Group::Python;
    case Kind::Module: return Group::Modules;
    case Kind::Kernel:
    case Kind::Transfer: return Group::Gpu;
    case Kind::Marker: return Group::Markers;
    default: return Group::Host;
    }
}

const Work* Trace::workOf(SliceId slice) const {
    const auto found = std::ranges::lower_bound(work, slice, {}, &Work::slice);
    return found != work.end() && found->slice == slice ? &*found : nullptr;
}

SliceId Trace::opAt(SliceId slice) const {
    while (slice != none && !isOpOrAnnotation(slices[slice].kind))
        slice = parents[slice];
    return slice;
}

SliceId Trace::innermost(std::uint32_t track, Group group, Nanos time) const {
    const std::vector<SliceId>& sorted = tracks[track][group];
    const auto after = std::ranges::upper_bound(sorted, time, {}, [this](SliceId id) { return slices[id].start; });
    SliceId found = after == sorted.begin() ? none : after[-1];
    while (found != none && slices[found].end() <= time)
        found = parents[found];
    return found;
}

std::span<const SliceId> Scope::among(const Trace& trace, const std::vector<SliceId>& sorted) const {
    const auto startOf = [&trace](SliceId id) { return trace.slices[id].start; };
    return {std::ranges::lower_bound(sorted, from, {}, startOf), std::ranges::lower_bound(sorted, to, {}, startOf)};
}

std::optional<std::int64_t> stepNamed(std::string_view name) {
    return isStepName(name) ? parseNumber<std::int64_t>(name.substr(name.find('#') + 1)) : std::nullopt;
}

std::string briefName(std::string_view name) {
    name.remove_prefix(name.starts_with(modulePrefix) ? modulePrefix.size() : 0);
    if (!name.starts_with("void ") || !name.ends_with(')'))
        return std::string(name);
    int depth = 0;
    do {
        depth += name.back() == ')' ? 1 : name.back() == '(' ? -1 : 0;
        name.remove_suffix(1);
    } while (depth > 0 && name.size() > 5);
    std::string brief(name.substr(5));
    for (const std::string_view noise : {"at::native::", "(anonymous namespace)::", "c10::"})
        brief = withReplaced(std::move(brief), noise, "");
    return brief;
}

} // namespace ts::traces
