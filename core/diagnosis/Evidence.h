#pragma once

#include "core/base/Control.h"
#include "core/compute/Stats.h"
#include "core/cpu/Parallel.h"
#include "core/diagnosis/Exclusions.h"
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
    Exclusions exclusions;
};

/// Two tensors of one shape, as the detectors see them: doubles, with 0 on both sides wherever one is not finite.
///
/// A small pair is held in memory and judged exactly. A large one is streamed, and a guess is first tried on a few
/// thousand of its values.
class Evidence {
public:
    /// Both sides of so many positions fit the L2 cache.
    static constexpr Index blockSize = 1 << 15;
    enum class Holding { IfSmall, Always };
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

    Evidence(const TensorPtr& baseline, const TensorPtr& target, const FirstPass& firstPass, Control control = {},
             Holding holding = Holding::IfSmall);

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
    const Exclusions& exclusions() const { return m_firstPass.exclusions; }
    const Control& control() const { return m_control; }
    bool isSmall() const { return m_isSmall; }
    /// Then it is read wherever its samples leave a doubt.
    bool isCheapToRead() const { return count() <= 4 * blockSize; }
    /// Some rows from all over a large pair, as a small one; null if it has too few rows or none of them differs.
    const Evidence* sample() const;

    /// Some of both sides, or of x alone, which may be read into the buffer.
    Block read(Index first, Index length, Buffer& buffer) const;
    const double* xFrom(Index first, Index length, Buffer& buffer) const;

    /// Calls `work(block)` on all cores, and `merge` with each result in order. Blocks are multiples of `unit`.
    template <class Work, class Merge> void sweep(Index unit, Work work, Merge merge) const {
        const Index size = std::max<Index>((isScattered() ? 32 * blockSize : blockSize) / unit, 1) * unit;
        runOnAllCores(divideUp(count(), size), [&](Index piece) -> std::function<void()> {
            m_control.check();
            Buffer buffer;
            return [&merge, result = work(read(piece * size, std::min(size, count() - piece * size), buffer))] {
                merge(result);
            };
        });
    }
    /// The same, until `merge` returns false. Returns whether it came to the end.
    template <class Work, class Merge> bool sweepWhile(Index unit, const Work& work, Merge merge) const try {
        sweep(unit, work, [&](const auto& result) {
            if (!merge(result))
                throw Ended(); // NOLINT(*-exception-baseclass): it only ends the sweep
        });
        return true;
    } catch (const Ended&) {
        return false;
    }

    /// The sum of a cost over all blocks, unless that is above `share` times the sum of d², or the first few blocks
    /// that are tried make that seem sure.
    std::optional<double> costWithin(double share, Index unit, const std::function<double(const Block&)>& cost) const;
    /// The sum of the squares that a guess leaves, as costWithin() gives it.
    std::optional<double> leftBy(const Guess& guess, double share) const;
    /// Whether a guess leaves at most a quarter of the error, over the positions that it covers.
    bool isExplainedBy(const Guess& guess) const;
    /// Whether it also brings three in four of the live positions closer.
    bool isFitBy(const Guess& guess) const;

private:
    struct Ended {};

    /// Then a read of a few rows costs as much as one of hundreds.
    bool isScattered() const { return !isSmall() && (m_baseline->isScattered() || m_target->isScattered()); }
    std::array<Index, 4> probedPositions() const { return {worst(), count() / 7, count() / 2, count() - count() / 7}; }
    std::optional<Block> heldAt(Index first, Index length) const;
    /// The cost of the positions from `first` to before `end`, if that is within the budget. Most guesses spend it on
    /// the first few values.
    std::optional<double> costUpTo(double budget, Index first, Index end, Index unit,
                                   const std::function<double(const Block&)>& cost) const;
    /// Whether the probes and the first few thousand positions leave it open that a cost is within a share.
    bool mayBeWithin(double share, Index unit, const std::function<double(const Block&)>& cost) const;
    bool passesProbes(double share, Index unit, const std::function<double(const Block&)>& cost) const;

    TensorPtr m_baseline;
    TensorPtr m_target;
    FirstPass m_firstPass;
    Control m_control;
    bool m_isSmall;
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

} // namespace ts
