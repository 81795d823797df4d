#pragma once

#include "core/diagnosis/Evidence.h"
#include "core/tensor/Views.h"

#include <algorithm>
#include <numeric>

namespace ts::detect {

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

} // namespace ts::detect
