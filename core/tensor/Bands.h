#pragma once

#include "core/tensor/Tensor.h"

#include <array>
#include <mutex>

namespace ts {

/// Serves long ranges of a tensor that is stored in another order from bands of many rows, of which the last few are
/// kept. A range of a few long rows lies all over the file, and reading it alone would go through all of that.
class Bands {
public:
    /// `stride` is how many row-major elements lie between two that are neighbours in the file. A compressed file is
    /// gone through for each band, however little of it is wanted, so it gets the largest.
    Bands(const Tensor& tensor, Index stride, bool isCompressed = false);

    /// Reads from the tensor's readBox(), through the bands if that pays.
    void readRange(Index first, Index count, std::byte* out) const;

private:
    const Tensor& m_tensor;
    /// 0 if it needs no bands.
    Index m_length = 0;
    std::uint64_t m_serial;
    mutable std::mutex m_mutex;
    /// Where the last two bands start.
    mutable std::array<Index, 2> m_latest{-1, -1};
};

} // namespace ts
