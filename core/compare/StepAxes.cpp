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
        const Shape& first = shapeAtStep(entry, 0);
        const Shape& second = shapeAtStep(entry, 1);
        const bool isOfPrompt =
            first[*axis] > 1 && *axis < second.size() && (second[*axis] < first[*axis] || grows(entry));
        if (isOfPrompt || !grows(entry))
            ++axes[*axis];
        if (isOfPrompt)
            ++prompts[first[*axis]];
    }
    m_usualAxis = commonestOf(axes, otherwise);
    m_promptLength = commonestOf<Index>(prompts, 0);
    if (!dump.entries.empty() && dump.entries.front().first().place)
        m_firstStep = dump.entries.front().first().place.value_or(RunPlace()).step;
}

bool StepAxes::grows(const Entry& entry) {
    const std::optional<std::size_t> axis = changingAxisOf(entry);
    Shape shape = shapeAtStep(entry, 0);
    for (std::size_t step = 1; axis && step < entry.steps.size(); ++step)
        if (++shape[*axis]; shapeAtStep(entry, step) != shape)
            return false;
    return axis.has_value();
}

bool StepAxes::isAttentionMap(const Entry& entry) {
    const Shape& first = shapeAtStep(entry, 0);
    const Shape& last = shapeAtStep(entry, entry.steps.size() - 1);
    return entry.steps.size() > 1 && first.size() == 4 && last.size() == 4 && first[2] == first[3] && last[2] == 1 &&
           last[3] == first[3] + std::ssize(entry.steps) - 1;
}

std::size_t StepAxes::axisOf(const Entry& entry, const Entry* partner) const {
    const Shape& shape = shapeAtStep(entry, 0);
    if (entry.steps.size() > 1 && !changingAxisOf(entry) && partner && partner->steps.size() == 1)
        if (const Shape& whole = shapeAtStep(*partner, 0); whole.size() == shape.size() && whole != shape)
            if (const auto axis = std::ranges::mismatch(shape, whole).in1; *axis == 1 && axis != shape.begin())
                return axis - shape.begin();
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
