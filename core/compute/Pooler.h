#pragma once

#include "core/compute/Kernels.h"

#include <bit>
#include <mutex>

namespace ts {

/// The values of one block of a scan: the three channels, then the brush's matches. Null where there are none.
using BlockValues = std::array<const double*, 4>;

/// Stands in a block for a cell that is left out. It is a NaN, so that all that skips those skips it too.
inline constexpr auto blankBits = std::uint64_t{0x7FF8'0000'0B1A'0001};
inline bool isBlank(double value) {
    return std::bit_cast<std::uint64_t>(value) == blankBits;
}

/// Builds the PooledGrid of a scan. Lines of cells that fall in one row of buckets are first folded onto each other,
/// which is vector work; only then is the result cut into buckets.
class Pooler {
public:
    Pooler(const Kernels& kernels, const ScanRequest& request);

    /// The order in which a block's axes must lie in memory: the pooled-away axes, then those of the picture.
    const std::vector<std::size_t>& axisOrder() const { return m_order; }
    PooledGrid take() { return std::move(m_grid); }

    /// What one thread has folded and not yet handed in.
    class Worker {
    public:
        explicit Worker(Pooler& pooler) : m_pooler(pooler) {}
        void add(const Box& block, const BlockValues& values);
        void flush();

    private:
        Pooler& m_pooler;
        Index m_bucket = -1;
        Index m_first = 0;
        Index m_length = 0;
        std::array<bool, 4> m_used{};
    };

private:
    /// One of the picture's two axes, and how its buckets lie in the grid.
    struct Direction {
        int axis = Pooling::noAxis;
        Index perBucket = 1;
        Index gridStride = 0;
    };

    Index offsetIn(const Box& block, const Direction& direction) const;
    static Index extentIn(const Box& block, const Direction& direction);

    void fold(std::span<const double> values, double* low, double* high) const;

    const Kernels& m_kernels;
    bool m_hasBlanks;
    Box m_box;
    Direction m_across; ///< from line to line
    Direction m_along;  ///< within a line: the later axis in memory, whether it is drawn as columns or as rows
    std::vector<std::size_t> m_order;
    std::mutex m_mutex;
    PooledGrid m_grid;
};

} // namespace ts
