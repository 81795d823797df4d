#pragma once

// libtorch as an independent writer of files, and calculator of casts, metrics and rotations. Its headers are slow to
// compile and Clang accepts them only as C++17, so they stay behind this one.

#include <cstdint>
#include <string>
#include <vector>

namespace ts::oracle {

using Numbers = std::vector<double>;

/// A .pt file, and the tensor that is in it.
struct Saved {
    std::string file;
    std::vector<std::int64_t> shape;
    Numbers values;
};

/// A permuted, strided view of each dtype, and a tensor quantised by channel.
std::vector<Saved> savedTensors();

/// Through float to f16, or else to bf16.
Numbers rounded(const Numbers& values, bool half);

struct Figures {
    double relDiff, meanAbs, rmse, cosine, sqnrDb, percentile95, maxAbs, targetDeviation;
    std::int64_t maxPosition, mismatched;
};
Figures figuresOf(const Numbers& baseline, const Numbers& target, double rtol, double atol);

/// Each row times the transpose of the dense Kronecker product of a square `family` matrix and Sylvester's of order
/// `n`.
Numbers denseProduct(const Numbers& rows, const Numbers& family, std::int64_t n);

} // namespace ts::oracle
