// The same slices in another order.
#include "core/diagnosis/Detectors.h"
#include "core/tensor/Views.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace ts::detect {
namespace {

constexpr Index longestPermuted = 16384;

/// The values of each slice along an axis at the same few positions, or at all of them.
class Slices {
public:
    /// The positions are about `wanted` around the worst one.
    Slices(const Evidence& evidence, std::size_t axis, Index wanted) {
        const Shape folded = foldedAround(evidence.shape(), axis);
        const Coordinate worst = coordinateOf(evidence.worst(), folded);
        Box box = Box::whole(folded);
        box.extent[2] = std::min(folded[2], wanted);
        box.extent[0] = std::clamp<Index>(wanted / box.extent[2], 1, folded[0]);
        for (const std::size_t side : {0, 2})
            box.start[side] = std::min(worst[side], folded[side] - box.extent[side]);
        m_outer = box.extent[0];
        m_length = box.extent[1];
        m_inner = box.extent[2];
        if (m_inner == folded[2]) {
            m_block = evidence.read(box.start[0] * m_length * m_inner, box.count(), m_buffer);
        } else {
            const std::span values(m_buffer.reserve(2 * box.count()), 2 * box.count());
            m_block = {0, values.first(box.count()), values.last(box.count())};
            reshaped(evidence.x(), folded)->readBox(box, reinterpret_cast<std::byte*>(values.data()));
            reshaped(evidence.y(), folded)->readBox(box, reinterpret_cast<std::byte*>(&values[box.count()]));
        }
        m_own = sumsOf([this](Index i) { return (m_block.y[i] - m_block.x[i]) * (m_block.y[i] - m_block.x[i]); });
    }

    Index length() const { return m_length; }
    Index size() const { return m_outer * m_inner; }
    double ownDistance(Index slice) const { return m_own[slice]; }

    /// Whether some baseline slice is nearer than `share` of the distance to its own.
    bool hasMoved(Index slice, double share) const {
        const double bound = m_own[slice] * share * share;
        for (Index other = 0; other < m_length && bound > 0; ++other)
            if (distance(slice, other, bound) < bound)
                return true;
        return false;
    }

    /// Whether half of eight have, which are picked by their share of the error.
    bool haveManyMoved(double share) const {
        std::vector<double> ends(m_length);
        std::partial_sum(m_own.begin(), m_own.end(), ends.begin());
        int moved = 0;
        for (int pick = 0; moved < 4 && pick - moved < 5; ++pick)
            if (hasMoved(std::ranges::lower_bound(ends, ends.back() / 16 * (2 * pick + 1)) - ends.begin(), share))
                ++moved;
        return moved == 4;
    }

    /// Whether one slice has a quarter of the error, as the rounding of a massive activation does in a few columns.
    bool isSwayedByOne() const {
        return 4 * std::ranges::max(m_own) > std::accumulate(m_own.begin(), m_own.end(), 0.0);
    }

    /// The worst slice must also have gone somewhere.
    bool lookPermuted(double share) const {
        const Index worst = std::ranges::max_element(m_own) - m_own.begin();
        const double bound = m_own[worst] * share * share;
        Index target = 0;
        while (target < m_length && !(distance(target, worst, 4 * bound) < 4 * bound))
            ++target;
        return target < m_length && hasMoved(worst, share) && haveManyMoved(share);
    }

    /// Squared. It stops once that is past `bound`.
    double distance(Index target, Index baseline, double bound) const {
        double total = 0;
        const double* y = &m_block.y[target * m_inner];
        const double* x = &m_block.x[baseline * m_inner];
        const auto squareAt = [&](Index i) { return (y[i] - x[i]) * (y[i] - x[i]); };
        // It looks at the total once in four values, since a look that ends the loop cannot be foreseen.
        const Index step = m_inner == 1 ? m_length : 1;
        const Index length = m_inner == 1 ? m_block.size() : m_inner;
        for (Index first = 0; first < m_block.size() && total <= bound; first += m_length * length) {
            Index i = first;
            for (; i + 3 * step < first + length && total <= bound; i += 4 * step)
                total += squareAt(i) + squareAt(i + step) + (squareAt(i + 2 * step) + squareAt(i + 3 * step));
            for (; i < first + length && total <= bound; i += step)
                total += squareAt(i);
        }
        return total;
    }

    /// The shadow of each of a side's slices on one direction. Two slices are at least as far apart as their shadows.
    std::vector<double> shadows(bool ofTarget) const {
        const double scale = 1 / std::sqrt(static_cast<double>(size()));
        return sumsOf([&, values = ofTarget ? m_block.y : m_block.x](Index i) { return values[i] * scale; });
    }

private:
    template <class Term> std::vector<double> sumsOf(Term term) const {
        std::vector<double> sums(m_length);
        for (Index i = 0; i < m_block.size();) {
            for (double& total : sums) {
                double sum = term(i++);
                for (const Index end = i + m_inner - 1; i < end; ++i)
                    sum += term(i);
                total += sum;
            }
        }
        return sums;
    }

    Index m_outer = 0;
    Index m_length = 0;
    Index m_inner = 0;
    Evidence::Buffer m_buffer;
    /// As they lie in the pair: [outer, length, inner].
    Evidence::Block m_block{};
    std::vector<double> m_own;
};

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
    if (evidence.count() > 1 << 17) {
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
