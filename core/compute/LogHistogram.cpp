#include "core/compute/LogHistogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace ts {
namespace {

constexpr int shift = 52 - LogHistogram::mantissaBits;
constexpr int binsPerOctave = 1 << LogHistogram::mantissaBits;

double middleOf(int bin) {
    const int inOctave = bin & (binsPerOctave - 1);
    return std::ldexp(1 + (inOctave + 0.5) / binsPerOctave, (bin - inOctave) / binsPerOctave - 1023);
}

} // namespace

int LogHistogram::binOf(double magnitude) {
    if (magnitude < std::numeric_limits<double>::min())
        return binOf(magnitude * 0x1p64) - 64 * binsPerOctave;
    return static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> shift);
}

void LogHistogram::add(double magnitude) {
    constexpr std::uint32_t one = 1;
    if (magnitude == 0)
        ++m_zeros;
    else
        addBins(binOf(magnitude), std::span(&one, 1), magnitude, magnitude);
}

template <class Count>
void LogHistogram::addCounts(int firstBin, std::span<const Count> counts, double least, double largest) {
    if (counts.empty())
        return;
    if (m_counts.empty()) {
        m_firstBin = firstBin;
        m_least = least;
    } else if (firstBin < m_firstBin) {
        m_counts.insert(m_counts.begin(), m_firstBin - firstBin, 0);
        m_firstBin = firstBin;
    }
    const std::size_t offset = firstBin - m_firstBin;
    m_counts.resize(std::max(m_counts.size(), offset + counts.size()));
    Index added = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
        m_counts[offset + i] += counts[i];
        added += counts[i];
    }
    m_positives += added;
    m_least = std::min(m_least, least);
    m_largest = std::max(m_largest, largest);
}

void LogHistogram::addBins(int firstBin, std::span<const std::uint32_t> counts, double least, double largest) {
    addCounts(firstBin, counts, least, largest);
}

void LogHistogram::addBins(int firstBin, std::span<const Index> counts, double least, double largest) {
    addCounts(firstBin, counts, least, largest);
}

void LogHistogram::merge(const LogHistogram& other) {
    m_zeros += other.m_zeros;
    addCounts(other.m_firstBin, std::span(other.m_counts), other.m_least, other.m_largest);
}

std::vector<double> LogHistogram::percentiles(std::span<const int> percents) const {
    std::size_t bin = 0;
    Index before = 0; // the magnitudes in earlier bins
    const auto atRank = [&](Index rank) {
        rank -= m_zeros;
        if (rank <= 0 || rank >= m_positives - 1)
            return rank < 0 ? 0 : rank == 0 ? m_least : m_largest;
        while (rank < before)
            before -= m_counts[--bin];
        while (rank >= before + m_counts[bin])
            before += m_counts[bin++];
        return std::clamp(middleOf(m_firstBin + static_cast<int>(bin)), m_least, m_largest);
    };
    std::vector<double> values;
    values.reserve(percents.size());
    for (const int percent : percents) {
        const double place = static_cast<double>(m_zeros + m_positives - 1) * percent / 100;
        const auto rank = static_cast<Index>(place);
        const double fraction = place - static_cast<double>(rank);
        const double below = atRank(rank);
        const double above = fraction > 0 ? atRank(rank + 1) : below;
        values.push_back(below == above ? below : below + (above - below) * fraction);
    }
    return values;
}

} // namespace ts
