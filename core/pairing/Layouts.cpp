#include "core/pairing/Layouts.h"

#include "core/pairing/Sample.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace ts {
namespace {

void addRopeLayouts(const View& base, bool isOfRows, Index width, std::vector<View>& views) {
    for (const bool isInterleaved : {true, false})
        views.emplace_back(base).rope = {isOfRows, width, isInterleaved};
}

/// Dimensions of size 1 keep their places.
std::vector<View> movesOf(const Shape& shape) {
    constexpr std::size_t mostAxes = 5;
    std::vector<std::size_t> places;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (shape[axis] > 1)
            places.push_back(axis);
    if (places.size() == 2 && places.front() == shape.size() - 2)
        return {{.isTransposed = true}};
    std::vector<View> moves;
    for (std::vector<std::size_t> moved = places;
         places.size() <= mostAxes && std::ranges::next_permutation(moved).found;) {
        std::vector<std::size_t>& order = moves.emplace_back().order;
        order.resize(shape.size());
        std::iota(order.begin(), order.end(), 0);
        for (std::size_t at = 0; at < places.size(); ++at)
            order[places[at]] = moved[at];
    }
    return moves;
}

View::Part partAlong(const Shape& shape, std::size_t axis, Index first, Index length) {
    return {axis > 0 && axis + 1 == shape.size() ? View::Part::lastAxis : static_cast<int>(axis), first, length};
}

/// The length along an axis of `whole` that leaves the shape `part`, if there is one that is shorter.
std::optional<Index> lengthOfPart(Shape whole, std::size_t axis, const Shape& part) {
    const Index extent = whole[axis];
    const Index others = countOf(whole) / extent;
    if (countOf(part) % others != 0 || countOf(part) / others >= extent)
        return std::nullopt;
    whole[axis] = countOf(part) / others;
    return squeezed(whole) == squeezed(part) ? std::optional(whole[axis]) : std::nullopt;
}

/// Parts lie at either end, after one other part, before a twin (k before v), or in a row of equals (experts).
std::set<Index> startsOf(Index length, Index extent, const std::set<Index>& otherLengths, bool mayBeStacked) {
    constexpr Index mostEquals = 256;
    std::set<Index> starts{0, extent - length, extent - 2 * length};
    starts.insert(otherLengths.begin(), otherLengths.end());
    for (Index first = 0; mayBeStacked && extent % length == 0 && extent / length <= mostEquals && first < extent;
         first += length)
        starts.insert(first);
    std::erase_if(starts, [&](Index first) { return first < 0 || first + length > extent; });
    return starts;
}

} // namespace

std::vector<View> rearrangementsOf(const Shape& shape) {
    constexpr std::array<Index, 13> headWidths{64, 128, 32, 80, 96, 256, 16, 8, 4, 48, 112, 160, 192};
    const std::vector<View> moves = movesOf(shape);
    std::vector<View> views = moves;
    if (squeezed(shape).size() > 2)
        for (const View& move : moves)
            if (const Index width = move.shapeAfter(shape)->back(); std::ranges::count(headWidths, width) > 0)
                addRopeLayouts(move, false, width, views);
    for (const Index width : headWidths) {
        if (!shape.empty() && shape.back() % width == 0)
            addRopeLayouts({}, false, width, views);
        if (shape.size() == 2 && shape.front() % width == 0)
            addRopeLayouts({}, true, width, views);
    }
    return views;
}

std::vector<View> partsOf(const Shape& fused, const std::vector<Shape>& others) {
    // No fused tensor has a part that is much less than a thousandth of it.
    constexpr Index mostTimes = 1024;
    std::vector<View> views;
    for (std::size_t axis = 0; axis < fused.size(); ++axis) {
        for (const bool isTransposed : {false, true}) {
            std::set<Index> lengths;
            for (const Shape& other : others)
                if (!isTransposed || (fused.size() >= 2 && other.size() == 2))
                    if (const auto length = lengthOfPart(fused, axis, isTransposed ? Shape{other[1], other[0]} : other);
                        length && *length * mostTimes >= fused[axis])
                        lengths.insert(*length);
            for (const Index length : lengths)
                for (const Index first : startsOf(length, fused[axis], lengths, length > 1 || fused.size() > 2))
                    views.push_back({.part = partAlong(fused, axis, first, length), .isTransposed = isTransposed});
        }
    }
    std::ranges::stable_sort(views, {},
                             [&](const View& view) { return countOf(fused) / countOf(*view.shapeAfter(fused)); });
    return views;
}

std::optional<View> plainViewBetween(const Shape& baseline, const Shape& target) {
    for (const bool isReshaped : {false, true})
        if (View view{.isReshaped = isReshaped}; view.fits(baseline, target))
            return view;
    return std::nullopt;
}

std::vector<WeighedView> viewsBetween(const Tensor& baseline, const Tensor& target) {
    std::vector<WeighedView> found;
    std::array samplers{Sampler(baseline), Sampler(target)};
    for (const bool isOfBaseline : {false, true}) {
        const Shape& own = (isOfBaseline ? baseline : target).shape();
        const Shape& other = (isOfBaseline ? target : baseline).shape();
        if (countOf(own) == 0 || countOf(other) == 0)
            break;
        std::vector<View> views;
        if (!isOfBaseline || squeezed(own).size() > squeezed(other).size())
            views = rearrangementsOf(own);
        if (const std::optional<View> plain = isOfBaseline ? std::nullopt : plainViewBetween(other, own))
            views.push_back(*plain);
        for (std::size_t axis = 0; axis < own.size(); ++axis)
            if (const std::optional<Index> length = lengthOfPart(own, axis, other))
                views.push_back({.part = partAlong(own, axis, 0, *length)});
        const Sample fixed = samplers[isOfBaseline ? 1 : 0].under({});
        for (View& view : views)
            if (view.isOfBaseline = isOfBaseline; view.fits(baseline.shape(), target.shape()))
                found.push_back({view, distanceBetween(fixed, samplers[isOfBaseline ? 0 : 1].under(view))});
    }
    std::ranges::stable_sort(found, {},
                             [](const WeighedView& each) { return std::pair(each.distance, each.view.intricacy()); });
    return found;
}

View confirmedView(const Tensor& baseline, const Tensor& target) {
    // The names vouch for the pair, so it may be further off than one that is found by its values.
    constexpr double farthest = 0.5;
    const double asStored = distanceUnder({}, baseline, target);
    if (asStored < sureDistance)
        return {};
    const std::vector<WeighedView> views = viewsBetween(baseline, target);
    return !views.empty() && views.front().distance < std::min(farthest, asStored / 2) ? views.front().view : View();
}

} // namespace ts
