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
        m_length = folded[1];
        m_size = box.extent[0] * box.extent[2];
        std::vector<double> stored(box.count());
        const auto read = [&](const TensorPtr& tensor) {
            reshaped(tensor, folded)->readBox(box, reinterpret_cast<std::byte*>(stored.data()));
            std::vector<double> values(stored.size());
            copyStrided(reinterpret_cast<const std::byte*>(stored.data()), rowMajorStrides(box.extent),
                        reinterpret_cast<std::byte*>(values.data()), {box.extent[2], m_size, 1}, box.extent,
                        sizeof(double));
            return values;
        };
        m_x = read(evidence.x());
        m_y = read(evidence.y());
        for (Index slice = 0; slice < m_length; ++slice)
            m_own.push_back(distance(slice, slice, infinity));
    }

    Index worst() const { return std::ranges::max_element(m_own) - m_own.begin(); }

    /// Whether some baseline slice is nearer than `share` of the distance to its own.
    bool hasMoved(Index slice, double share = 0.25) const {
        const double bound = m_own[slice] * share * share;
        for (Index other = 0; other < m_length && bound > 0; ++other)
            if (distance(slice, other, bound) < bound)
                return true;
        return false;
    }

    /// Squared. It stops once that is past `bound`.
    double distance(Index target, Index baseline, double bound) const {
        double total = 0;
        for (Index i = 0; i < m_size && total < bound; ++i) {
            const double gap = m_y[target * m_size + i] - m_x[baseline * m_size + i];
            total += gap * gap;
        }
        return total;
    }
    double ownDistance(Index slice) const { return m_own[slice]; }

private:
    Index m_length = 0;
    Index m_size = 0;
    std::vector<double> m_x;
    std::vector<double> m_y;
    std::vector<double> m_own;
};

/// The baseline's slice for each of the target's.
Shape orderOf(const Slices& slices, Index length, const Shape& moved, const Control& control) {
    Shape order(length);
    std::iota(order.begin(), order.end(), 0);
    Shape unclaimed = moved;
    for (const Index slice : moved) {
        control.check();
        auto nearest = unclaimed.begin();
        // Most often one is within a quarter, and then the others are soon given up.
        for (double least : {slices.ownDistance(slice) / 16, infinity}) {
            const double bound = least;
            for (auto other = unclaimed.begin(); other != unclaimed.end(); ++other) {
                if (const double distance = slices.distance(slice, *other, least); distance < least) {
                    least = distance;
                    nearest = other;
                }
            }
            if (least < bound)
                break;
        }
        order[slice] = *nearest;
        unclaimed.erase(nearest);
    }
    return order;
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
    if (!evidence.isSmall())
        if (const Slices few(evidence, axis, 32); !few.hasMoved(few.worst(), 0.35))
            return std::nullopt;
    const Slices slices(evidence, axis, (Index{1} << 21) / length);
    if (!slices.hasMoved(slices.worst()))
        return std::nullopt;
    Shape moved;
    for (Index slice = 0; slice < length; ++slice) {
        evidence.control().check();
        if (slices.hasMoved(slice))
            moved.push_back(slice);
    }
    const Shape order = orderOf(slices, length, moved, evidence.control());
    if (!evidence.isExplainedBy(movedAlong(evidence, axis, [&order](Index i) { return order[i]; })))
        return std::nullopt;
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

std::optional<Hint> permutation(const Evidence& evidence) {
    for (Index axis = 0; axis < std::ssize(evidence.shape()); ++axis)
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
