#pragma once

#include "core/base/Control.h"
#include "core/compute/Stats.h"
#include "core/cpu/Parallel.h"
#include "core/tensor/Tensor.h"

#include <array>
#include <span>

namespace ts {

/// What the first pass found. x is the baseline, y the target and d = y - x.
struct FirstPass {
    /// The sum of d².
    double squares = 0;
    /// The position of the largest |d|.
    Index worst = 0;
    bool hasNonFinite = false;
    /// Some positions are 0 on both sides only because they are left out.
    bool hasGaps = false;
    /// See Metrics.
    std::optional<double> limitWithoutPlace;
};

/// Two tensors of one shape, as the detectors see them: doubles, with 0 on both sides wherever one is not finite.
///
/// A small pair is held in memory and judged exactly. A large one is streamed, and a guess is first tried on a few
/// thousand of its values.
class Evidence {
public:
    static constexpr Index smallCount = 1 << 17;
    /// Figures are kept for each row or column only up to this many.
    static constexpr Index longestAxis = 1 << 22;

    /// Row-major neighbours from `first`.
    struct Block {
        Index first;
        std::span<const double> x;
        std::span<const double> y;

        Index size() const { return std::ssize(x); }
        Block part(Index start, Index count) const {
            return {first + start, x.subspan(start, count), y.subspan(start, count)};
        }
        /// The sum of d².
        double squares() const;
    };
    /// Room for doubles, which is not cleared. A thread uses the same few again, as fresh pages cost more than reading
    /// values into them.
    class Buffer {
    public:
        Buffer() = default;
        Buffer(Buffer&&) = default;
        Buffer& operator=(Buffer&&) = delete;
        ~Buffer();
        double* reserve(Index count);

    private:
        std::vector<double> m_values;
    };
    /// Writes what a guess makes of the baseline at a block's positions, or NaN where it says nothing.
    using Guess = std::function<void(const Block& block, double* out)>;

    Evidence(const TensorPtr& baseline, const TensorPtr& target, const FirstPass& firstPass, Control control = {});

    /// As they are stored.
    const Tensor& baseline() const { return *m_baseline; }
    const Tensor& target() const { return *m_target; }
    /// As f64. They must not outlive it.
    const TensorPtr& x() const { return m_x; }
    const TensorPtr& y() const { return m_y; }
    const Shape& shape() const { return m_target->shape(); }
    Index count() const { return m_target->count(); }
    Index columns() const { return shape().back(); }
    Index rows() const { return count() / columns(); }
    double squares() const { return m_firstPass.squares; }
    bool hasGaps() const { return m_firstPass.hasGaps || m_firstPass.hasNonFinite; }
    Index worst() const { return m_firstPass.worst; }
    std::optional<double> limitWithoutPlace() const { return m_firstPass.limitWithoutPlace; }
    const Control& control() const { return m_control; }
    bool isSmall() const { return count() <= smallCount; }
    /// Some rows from all over a large pair, as a small one; null if it has too few rows or none of them differs.
    const Evidence* sample() const;

    /// Some of both sides, or of x alone, which may be read into the buffer.
    Block read(Index first, Index length, Buffer& buffer) const;
    const double* xFrom(Index first, Index length, Buffer& buffer) const;

    /// Calls `work(block)` on all cores, and `merge` with each result in order. Blocks are multiples of `unit`.
    template <class Work, class Merge> void sweep(Index unit, Work work, Merge merge) const {
        const Index size = std::max<Index>(smallCount / unit, 1) * unit;
        runOnAllCores(divideUp(count(), size), [&](Index piece) -> std::function<void()> {
            m_control.check();
            Buffer buffer;
            return [&merge, result = work(read(piece * size, std::min(size, count() - piece * size), buffer))] {
                merge(result);
            };
        });
    }

    /// The sum of a cost over all blocks, unless that is above `share` times the sum of d², or the first few blocks
    /// that are tried make that seem sure.
    std::optional<double> costWithin(double share, Index unit, const std::function<double(const Block&)>& cost) const;
    /// Whether a guess leaves at most a quarter of the error, over the positions that it covers.
    bool isExplainedBy(const Guess& guess) const;
    /// Whether it also brings three in four of the live positions closer.
    bool isFitBy(const Guess& guess) const;

private:
    std::array<Index, 4> probedPositions() const { return {worst(), count() / 7, count() / 2, count() - count() / 7}; }
    std::optional<Block> heldAt(Index first, Index length) const;
    bool passesProbes(double share, Index unit, const std::function<double(const Block&)>& cost) const;

    TensorPtr m_baseline;
    TensorPtr m_target;
    FirstPass m_firstPass;
    Control m_control;
    TensorPtr m_x;
    TensorPtr m_y;
    /// All of a small pair, or the neighbours of the positions at which a large one is probed.
    std::vector<Block> m_held;
    std::vector<Buffer> m_buffers;
    mutable std::optional<std::shared_ptr<const Evidence>> m_sample;
};

/// Reads an f64 tensor.
inline void readDoubles(const Tensor& tensor, Index first, Index count, double* out) {
    tensor.readRange(first, count, reinterpret_cast<std::byte*>(out));
}

/// The guess that y at index i of an axis is x at i + moves[i], where the moves repeat to the length of the axis. A source
/// outside the axis says nothing.
Evidence::Guess movedAlong(const Evidence& evidence, std::size_t axis, Shape moves);

/// The even divisors of a length from 8 to 256, rising.
std::vector<Index> headWidths(Index length);

/// Sums by index along an axis. A block fills only the window that it touches.
template <class T> class AxisSums {
public:
    /// Of a whole axis, whose index changes every `inner` positions.
    AxisSums(Index length, Index inner) : m_length(length), m_inner(inner), m_sums(length) {}

    /// Calls `add(sum, i)` for each i of a block.
    template <class Add> AxisSums over(const Evidence::Block& block, Add add) const {
        AxisSums part(std::min(m_length, (block.first + block.size() - 1) / m_inner - block.first / m_inner + 1),
                      m_inner);
        part.m_first = block.first / m_inner % m_length;
        for (Index i = 0, at = 0, left = m_inner - block.first % m_inner; i < block.size(); left = m_inner) {
            T sum = part.m_sums[at];
            for (const Index end = std::min(i + left, block.size()); i < end; ++i)
                add(sum, i);
            part.m_sums[at] = sum;
            at = at + 1 == m_length ? 0 : at + 1;
        }
        return part;
    }
    void merge(const AxisSums& part) {
        for (Index i = 0, at = part.m_first; i < part.m_length; ++i, at = at + 1 == m_length ? 0 : at + 1)
            m_sums[at] += part.m_sums[i];
    }
    std::vector<T>& sums() { return m_sums; }

private:
    Index m_length;
    Index m_inner;
    Index m_first = 0;
    std::vector<T> m_sums;
};

} // namespace ts
