#pragma once

#include "core/pairing/View.h"

#include <bitset>
#include <unordered_map>

namespace ts {

/// A tensor's values at a few fixed positions. Masks and what is not finite count as 0, and outliers are clipped: a few
/// massive activations would otherwise make all the layers that carry them look alike.
struct Sample {
    static constexpr std::size_t mostValues = 256;

    /// Empty if they are too few, or too much alike, to tell one tensor from another.
    std::vector<float> values;
    /// The sum of the squares around their mean.
    double spread = 0;
    /// Which of them are above the median.
    std::bitset<mostValues> signs;
    std::uint64_t hash = 0;

    bool isTelling() const { return !values.empty(); }
};

/// The RMS of the differences over the standard deviation, which is about 1.4 for unrelated values whatever their mean.
/// It is infinite unless both are telling.
double distanceBetween(const Sample& a, const Sample& b);

/// Samples that are this near hold the same values but for the rounding of 16 bits.
inline constexpr double sureDistance = 0.01;

/// The positions of a sample in a tensor of so many elements: short runs, spread over all of it.
std::vector<Index> samplePositions(Index count);

/// Takes samples of one tensor, and keeps what it has read for the next. One that cannot be read gives no telling one.
class Sampler {
public:
    explicit Sampler(const Tensor& tensor) : m_tensor(tensor) {}

    Sample at(const std::vector<Index>& positions);
    /// The view must fit the tensor's shape.
    Sample under(const View& view);

private:
    const std::vector<float>& page(Index number, Index length);

    const Tensor& m_tensor;
    std::unordered_map<Index, std::vector<float>> m_pages;
};

/// Of a pair under a view; infinite if that does not fit.
double distanceUnder(const View& view, const Tensor& baseline, const Tensor& target);

} // namespace ts
