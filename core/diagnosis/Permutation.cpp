// The same slices in another order.
#include "core/diagnosis/Detectors.h"
#include "core/diagnosis/Moves.h"
#include "core/diagnosis/Slices.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace ts::detect {
namespace {

constexpr Index longestPermuted = 16384;

/// Finds the baseline's slice that is nearest to one of the target's, among those whose shadows are near its own.
class Neighbours {
public:
    explicit Neighbours(const Slices& slices)
        : m_slices(slices), m_targets(slices.shadows(true)), m_isTaken(slices.length()) {
        for (const double shadow : slices.shadows(false))
            m_sorted.emplace_back(shadow, std::ssize(m_sorted));
        std::ranges::sort(m_sorted);
    }

    void take(Index baseline) { m_isTaken[baseline] = true; }

    /// Of those that are not taken, and whose squared distance is below `bound`. Of equals, the first.
    std::optional<Index> nearest(Index target, double bound) const {
        const double shadow = m_targets[target];
        std::optional<Index> found;
        auto above = std::ranges::lower_bound(m_sorted, std::pair(shadow, Index{0}));
        for (auto below = above; bound > 0 && (below != m_sorted.begin() || above != m_sorted.end());) {
            const bool goesUp = below == m_sorted.begin() ||
                                (above != m_sorted.end() && above->first - shadow <= shadow - (below - 1)->first);
            const auto [own, baseline] = goesUp ? *above++ : *--below;
            if ((own - shadow) * (own - shadow) > bound)
                break;
            const double distance = m_isTaken[baseline] ? infinity : m_slices.distance(target, baseline, bound);
            if (distance < bound || (distance == bound && baseline < found))
                std::tie(found, bound) = std::pair(baseline, distance);
        }
        return found;
    }

private:
    const Slices& m_slices;
    std::vector<double> m_targets;
    std::vector<std::pair<double, Index>> m_sorted;
    std::vector<bool> m_isTaken;
};

struct Order {
    /// The baseline's slice for each of the target's.
    Shape sources;
    /// Those of the target that have one within a quarter of the distance to their own.
    Shape moved;
};

Order orderOf(const Slices& slices, const Control& control) {
    Neighbours neighbours(slices);
    Order order{Shape(slices.length())};
    std::iota(order.sources.begin(), order.sources.end(), 0);
    for (const Index slice : order.sources) {
        control.check();
        if (neighbours.nearest(slice, slices.ownDistance(slice) / 16))
            order.moved.push_back(slice);
    }
    for (const Index slice : order.sources)
        if (!std::ranges::binary_search(order.moved, slice))
            neighbours.take(slice);
    for (const Index slice : order.moved) {
        control.check();
        order.sources[slice] = neighbours.nearest(slice, infinity).value_or(slice);
        neighbours.take(order.sources[slice]);
    }
    return order;
}

/// Nothing if the slices show none that takes away three quarters of their error.
std::optional<Order> likelyOrder(const Slices& slices, double share, const Control& control) {
    if (!slices.lookPermuted(share))
        return std::nullopt;
    Order order = orderOf(slices, control);
    double gain = 0;
    for (Index slice = 0; slice < slices.length(); ++slice)
        gain += slices.ownDistance(slice) / 4 - slices.distance(slice, order.sources[slice], infinity);
    return gain > 0 ? std::optional(std::move(order)) : std::nullopt;
}

std::optional<Order> explainingOrder(const Evidence& evidence, Index axis) {
    const auto explains = [&](const std::optional<Order>& order) {
        Shape moves = order ? order->sources : Shape();
        for (Index slice = 0; slice < std::ssize(moves); ++slice)
            moves[slice] -= slice;
        return order && evidence.isExplainedBy(movedAlong(evidence, axis, moves));
    };
    const Index length = evidence.shape()[axis];
    // A few values of each slice rule most pairs out, and a few more most often show the order.
    if (!evidence.isCheapToRead()) {
        if (!Slices(evidence, axis, 32).lookPermuted(0.35))
            return std::nullopt;
        std::optional<Order> order = likelyOrder(Slices(evidence, axis, 64), 0.35, evidence.control());
        if (!order || (length > 1024 && explains(order)))
            return order;
    } else if (!evidence.isSmall()) {
        if (const Slices few(evidence, axis, 32); !few.isSwayedByOne() && !few.haveManyMoved(0.35))
            return std::nullopt;
    }
    std::optional<Order> order =
        likelyOrder(Slices(evidence, axis, (Index{1} << 21) / length), 0.25, evidence.control());
    return explains(order) ? order : std::nullopt;
}

Index blockOf(const Shape& order) {
    Index block = std::ssize(order);
    for (Index i = 0; i < std::ssize(order); ++i)
        if (i == 0 || order[i] != order[i - 1] + 1)
            block = std::gcd(block, std::gcd(i, order[i]));
    return block;
}

std::optional<Hint> permutationAlong(const Evidence& evidence, Index axis) {
    const Index length = evidence.shape()[axis];
    if (length < 2 || length > longestPermuted || evidence.count() / length < 8)
        return std::nullopt;
    const std::optional<Order> found = explainingOrder(evidence, axis);
    if (!found)
        return std::nullopt;
    const auto& [order, moved] = *found;
    const Index block = blockOf(order);
    Shape blocks;
    for (Index i = 0; i < length; i += block)
        blocks.push_back(order[i] / block);
    return Hint{HintKind::Permutation,
                fmt::format("The same values in another order along axis {}, in blocks of {}. Check the order of "
                            "heads, shards or tokens.",
                            axis, block),
                {{"axis", Cell(axis)}, {"block", Cell(block)}, {"order", shortList(blocks)}},
                slicesAt(evidence.shape(), axis, moved)};
}

} // namespace

bool deniesMovedRows(const Evidence& sample) {
    for (std::size_t axis = 0; axis + 1 < sample.shape().size(); ++axis)
        if (sample.shape()[axis] > 1 && Slices(sample, axis, sample.count()).haveManyMoved(0.35))
            return false;
    return true;
}

std::optional<Hint> permutation(const Evidence& evidence) {
    if (evidence.exclusions().rearrangement)
        return std::nullopt;
    for (Index axis = evidence.exclusions().movedRows ? std::ssize(evidence.shape()) - 1 : 0;
         axis < std::ssize(evidence.shape()); ++axis)
        if (std::optional<Hint> hint = permutationAlong(evidence, axis))
            return hint;
    return std::nullopt;
}

std::optional<Hint> reordering(const Evidence& evidence) {
    const Index columns = evidence.columns();
    if (!isInteger(evidence.baseline().type()) || !isInteger(evidence.target().type()) || columns > longestPermuted)
        return std::nullopt;
    const auto rowsOfOtherSets = [columns](const Evidence::Block& block) {
        double count = 0;
        for (Index first = 0; first < block.size(); first += columns) {
            std::vector<double> x(&block.x[first], &block.x[first] + columns);
            std::vector<double> y(&block.y[first], &block.y[first] + columns);
            if (x == y)
                continue;
            std::ranges::sort(x);
            std::ranges::sort(y);
            count += x != y || std::ranges::adjacent_find(x) != x.end() ? 1 : 0; // a mask's 0 and 1 are no set
        }
        return count;
    };
    if (!evidence.costWithin(0, columns, rowsOfOtherSets))
        return std::nullopt;
    return Hint{HintKind::Reordered, "Each row holds the same integers in another order, as top-k gives on ties."};
}

} // namespace ts::detect
