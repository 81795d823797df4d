#include "core/watch/Record.h"

#include <algorithm>

namespace ts::watch {
namespace {

/// The tensor with the least key, among those that have one; the first of equals.
template <class KeyOf> std::optional<std::size_t> leastOf(const std::vector<Watched>& tensors, KeyOf keyOfTensor) {
    std::optional<std::size_t> best;
    for (std::size_t at = 0; at < tensors.size(); ++at)
        if (const auto key = keyOfTensor(tensors[at]); key && (!best || key < keyOfTensor(tensors[*best])))
            best = at;
    return best;
}

} // namespace

std::string_view keyOf(Kind kind) {
    constexpr std::array keys{"input", "output", "gradient", "parameter_gradient"};
    return keys[static_cast<std::size_t>(kind)];
}

std::string Finding::place() const {
    return "step " + std::to_string(step) + ", " + name + ", " + std::string(pass()) + " pass" + (op ? ", " + *op : "");
}

bool Record::isBlank() const {
    return !finding && std::ranges::none_of(tensors, [](const Watched& each) {
        return each.kind != Kind::Input && (each.first || each.firstNonFiniteStep);
    });
}

bool Record::hasLossScale() const {
    return std::ranges::any_of(spans, [](const Span& span) { return span.scale != Interval(); });
}

std::size_t Record::spanAt(Index step) const {
    return std::max<Index>(std::ranges::upper_bound(spans, step, {}, &Span::first) - spans.begin(), 1) - 1;
}

Index Record::skippedIn(Index first, Index after) const {
    return std::ranges::lower_bound(skipped, after) - std::ranges::lower_bound(skipped, first);
}

bool Record::isRoutineOverflow(std::size_t span, std::size_t tensor) const {
    const Span& own = spans[span];
    const std::optional<Index>& broken = tensors[tensor].firstNonFiniteStep;
    return tensors[tensor].isGradient() && own.peakOf(tensor).isBroken() && (!broken || own.last < broken) &&
           (!finding || own.last < finding->step) && skippedIn(own.first, own.last + 1) > 0;
}

const Growth* Record::growthOf(std::size_t tensor) const {
    const auto found = std::ranges::find(growing, tensor, &Growth::tensor);
    return found == growing.end() ? nullptr : &*found;
}

std::optional<std::size_t> Record::offender() const {
    if (!finding || spans.empty())
        return std::nullopt;
    const Span& span = spans[spanAt(finding->step)];
    const std::string& name = finding->name;
    // A weight is not watched itself, so it is stood for by its module.
    const std::string_view owner = std::string_view(name).substr(0, name.rfind('.'));
    return leastOf(tensors, [&](const Watched& each) {
        const bool isOwn = each.module == name || each.name == name;
        return isOwn || each.module == owner
                   ? std::optional(std::tuple(!isOwn, each.isGradient() != finding->isBackward,
                                              !span.peakOf(&each - tensors.data()).isBroken()))
                   : std::nullopt;
    });
}

std::optional<std::size_t> Record::firstBroken() const {
    return leastOf(tensors, [](const Watched& each) {
        return each.firstNonFiniteStep ? std::optional(std::pair(*each.firstNonFiniteStep, each.isGradient()))
                                       : std::nullopt;
    });
}

std::optional<std::size_t> Record::nearestToLimit() const {
    return leastOf(tensors, [](const Watched& each) {
        return each.limit && each.first && !each.isMask() ? std::optional(-each.largest / *each.limit) : std::nullopt;
    });
}

} // namespace ts::watch
