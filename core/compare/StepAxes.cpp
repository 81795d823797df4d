#include "core/compare/StepAxes.h"

#include <algorithm>

namespace ts {
namespace {

const Shape& shapeAtStep(const Entry& entry, std::size_t step) {
    return entry.steps[step].front()->tensor->shape();
}

std::optional<std::size_t> changingAxisOf(const Entry& entry) {
    const Shape& first = shapeAtStep(entry, 0);
    for (std::size_t step = 1; step < entry.steps.size(); ++step)
        if (const Shape& later = shapeAtStep(entry, step); later.size() == first.size() && later != first)
            return std::ranges::mismatch(first, later).in1 - first.begin();
    return std::nullopt;
}

template <class Key> Key commonestOf(const std::map<Key, Index>& counts, Key otherwise) {
    return counts.empty() ? otherwise
                          : std::ranges::max_element(counts, {}, &std::map<Key, Index>::value_type::second)->first;
}

} // namespace

StepAxes::StepAxes(const Entries& dump, std::size_t otherwise) {
    std::map<std::size_t, Index> axes;
    std::map<Index, Index> prompts;
    for (const Entry& entry : dump.entries) {
        const std::optional<std::size_t> axis = entry.damaged() ? std::nullopt : changingAxisOf(entry);
        if (!axis)
            continue;
        ++axes[*axis];
        if (const Shape& second = shapeAtStep(entry, 1);
            *axis < second.size() && second[*axis] < shapeAtStep(entry, 0)[*axis])
            ++prompts[shapeAtStep(entry, 0)[*axis]];
    }
    m_usualAxis = commonestOf(axes, otherwise);
    m_promptLength = commonestOf<Index>(prompts, 0);
    if (!dump.entries.empty() && dump.entries.front().first().place)
        m_firstStep = dump.entries.front().first().place.value_or(RunPlace()).step;
}

std::size_t StepAxes::axisOf(const Entry& entry) const {
    const Shape& shape = shapeAtStep(entry, 0);
    return changingAxisOf(entry).value_or(m_usualAxis < shape.size() && shape[m_usualAxis] == 1 ? m_usualAxis : 0);
}

Index StepAxes::startOf(const Entry& entry, std::size_t axis) const {
    const Shape& shape = shapeAtStep(entry, 0);
    const std::optional<RunPlace>& place = entry.first().place;
    const bool keptTheLast =
        entry.steps.size() > 1 && place && place->step == m_firstStep && axis < shape.size() && shape[axis] == 1;
    return keptTheLast ? std::max<Index>(m_promptLength - 1, 0) : 0;
}

} // namespace ts
