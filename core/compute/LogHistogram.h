#pragma once

#include "core/tensor/Shape.h"

#include <span>

namespace ts {

/// Counts magnitudes by the exponent and leading mantissa bits of their double, for percentiles without a sort.
/// The middle of a bin is within 0.79% of anything in it.
class LogHistogram {
public:
    static constexpr int mantissaBits = 6;

    /// The bin of a magnitude above zero: the top bits of its double. Subnormals continue below 64.
    static int binOf(double magnitude);

    void addZeros(Index count) { m_zeros += count; }
    void add(double magnitude);
    /// Adds the counts of consecutive bins, whose least and largest members the caller knows.
    void addBins(int firstBin, std::span<const std::uint32_t> counts, double least, double largest);
    void addBins(int firstBin, std::span<const Index> counts, double least, double largest);
    void merge(const LogHistogram& other);

    /// The sorted magnitudes at each index (n - 1) · percent / 100, interpolated. There must be at least one.
    std::vector<double> percentiles(std::span<const int> percents) const;

private:
    template <class Count> void addCounts(int firstBin, std::span<const Count> counts, double least, double largest);

    Index m_zeros = 0;
    Index m_positives = 0;
    double m_least = 0;
    double m_largest = 0;
    int m_firstBin = 0;
    std::vector<Index> m_counts;
};

} // namespace ts
