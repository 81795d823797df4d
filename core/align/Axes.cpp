#include "core/align/Axes.h"

#include "core/tensor/Assembled.h"

#include <algorithm>
#include <map>

namespace ts {
namespace {

using Group = std::vector<std::string>;

/// A tensor without its `1` dims. `s` is spelt `t`, unless there is a `t` too.
struct Named {
    TensorPtr tensor;
    std::vector<Group> groups;
    std::map<std::string, std::size_t> axisOf;

    Named(const TensorPtr& whole, const Dims& dims) {
        const bool hasTokens =
            std::ranges::any_of(dims.dims, [](const Dims::Dim& dim) { return std::ranges::count(dim.names, "t") > 0; });
        Shape shape;
        for (std::size_t axis = 0; axis < dims.dims.size(); ++axis) {
            if (dims.dims[axis].names.empty())
                continue;
            for (std::string& name : groups.emplace_back(dims.dims[axis].names)) {
                name = name == "s" && !hasTokens ? "t" : name;
                axisOf[name] = shape.size();
            }
            shape.push_back(whole->shape()[axis]);
        }
        tensor = countOf(shape) == whole->count() ? reshaped(whole, shape) : nullptr;
    }

    TensorPtr arrangedAs(const std::vector<Group>& wanted) const {
        std::vector<std::size_t> order;
        Shape shape;
        for (const Group& group : wanted) {
            shape.push_back(1);
            for (const std::string& name : group)
                if (const std::size_t axis = axisOf.at(name); order.empty() || order.back() != axis)
                    shape.back() *= tensor->shape()[order.emplace_back(axis)];
        }
        return reshaped(permuted(tensor, order), shape);
    }
};

/// The target's dims, with those that the baseline has fused in the place of the first. Nothing on a conflict.
std::optional<std::vector<Group>> commonGroups(const Named& baseline, const Named& target) {
    std::vector<Group> common;
    for (const Group& own : target.groups) {
        for (const std::string& name : own) {
            const Group& other = baseline.groups[baseline.axisOf.at(name)];
            if (own.size() > 1 && other.size() > 1 && own != other)
                return std::nullopt;
            if (const Group& larger = other.size() > 1 ? other : own; std::ranges::count(common, larger) == 0)
                common.push_back(larger);
        }
    }
    return common;
}

/// Where an axis of one shape lies in another that differs only in dimensions of size 1.
std::optional<std::size_t> axisIn(const Shape& shape, std::size_t axis, const Shape& other) {
    const Index before = countOf({shape.begin(), shape.begin() + static_cast<Index>(axis)});
    for (std::size_t at = 0; at < other.size(); ++at)
        if (other[at] == shape[axis] && countOf({other.begin(), other.begin() + static_cast<Index>(at)}) == before)
            return at;
    return std::nullopt;
}

} // namespace

MatchedAxes matchAxes(const TensorPtr& baseline, const Dims* baselineDims, const TensorPtr& target,
                      const Dims* targetDims) {
    MatchedAxes result{baseline, target, targetDims ? targetDims->tokenAxis() : std::nullopt};
    if (!result.tokenAxis && baselineDims && baselineDims->tokenAxis())
        result.tokenAxis = axisIn(baseline->shape(), *baselineDims->tokenAxis(), target->shape());
    if (!baselineDims || !targetDims)
        return result;
    const Named x(baseline, *baselineDims);
    const Named y(target, *targetDims);
    const auto name = &decltype(x.axisOf)::value_type::first;
    const bool sameNames = std::ranges::equal(x.axisOf, y.axisOf, {}, name, name);
    const std::optional<std::vector<Group>> groups = sameNames ? commonGroups(x, y) : std::nullopt;
    if (!groups || !x.tensor || !y.tensor) {
        result.trouble = "the dims '" + baselineDims->text + "' and '" + targetDims->text + "' " +
                         (!sameNames ? "have different names"
                          : !groups  ? "fuse different names"
                                     : "call a longer dimension 1") +
                         ", so the axes are matched by position";
        return result;
    }
    const auto tokens = std::ranges::find(*groups, Group{"t"});
    return {x.arrangedAs(*groups), y.arrangedAs(*groups),
            tokens == groups->end() ? std::nullopt : std::optional<std::size_t>(tokens - groups->begin())};
}

} // namespace ts
