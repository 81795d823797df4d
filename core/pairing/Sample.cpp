#include "core/pairing/Sample.h"

#include "core/base/Error.h"
#include "core/base/SplitMix.h"
#include "core/compute/Chunks.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace ts {
namespace {

constexpr double unknownDistance = std::numeric_limits<double>::infinity();

/// Masks, constants and small integers are the same in many tensors that have nothing to do with each other.
bool isVaried(const std::vector<float>& values) {
    constexpr std::size_t fewestValues = 16;
    constexpr std::size_t fewestDistinct = 8;
    std::vector<float> distinct;
    for (auto value = values.begin(); value != values.end() && distinct.size() < fewestDistinct; ++value)
        if (std::ranges::find(distinct, *value) == distinct.end())
            distinct.push_back(*value);
    return values.size() >= fewestValues && distinct.size() == fewestDistinct;
}

Sample sampleOfValues(std::vector<float> values) {
    constexpr float highestMask = -1e4F;
    for (float& value : values)
        value = std::isfinite(value) && value > highestMask && value != 0 ? value : 0;
    if (!isVaried(values))
        return {};
    std::vector<float> ranked = values;
    const auto quantile = [&ranked](Index tenths) {
        const auto place = ranked.begin() + std::ssize(ranked) * tenths / 10;
        std::ranges::nth_element(ranked, place);
        return *place;
    };
    const float median = quantile(5);
    std::erase(ranked, median); // most of a sparse tensor
    std::ranges::transform(ranked, ranked.begin(), [median](float value) { return std::abs(value - median); });
    const float reach = 4 * quantile(9);

    Sample sample;
    double sum = 0;
    double squares = 0;
    for (std::size_t at = 0; float& value : values) {
        sample.hash = splitMix(sample.hash, std::bit_cast<std::uint32_t>(value));
        sample.signs[at++] = value > median;
        value = std::clamp(value, median - reach, median + reach);
        const double deviation = static_cast<double>(value) - median;
        sum += deviation;
        squares += deviation * deviation;
    }
    sample.spread = squares - sum * sum / static_cast<double>(values.size());
    sample.values = std::move(values);
    return sample;
}

} // namespace

double distanceBetween(const Sample& a, const Sample& b) {
    if (!a.isTelling() || a.values.size() != b.values.size())
        return unknownDistance;
    const double squares = std::transform_reduce(a.values.begin(), a.values.end(), b.values.begin(), 0.0, std::plus(),
                                                 [](double x, double y) { return (x - y) * (x - y); });
    return std::sqrt(2 * squares / (a.spread + b.spread));
}

std::vector<Index> samplePositions(Index count) {
    constexpr Index most = Sample::mostValues;
    constexpr Index run = 8;
    std::vector<Index> positions(std::min(count, most));
    std::iota(positions.begin(), positions.end(), 0);
    const Index stratum = count / (most / run);
    for (Index& position : count > most ? std::span(positions) : std::span<Index>())
        position = position / run * stratum + static_cast<Index>(splitMix(1, position / run) % (stratum - run + 1)) +
                   position % run;
    return positions;
}

const std::vector<float>& Sampler::page(Index number, Index length) {
    if (const auto known = m_pages.find(number); known != m_pages.end())
        return known->second;
    std::vector<float> values(std::min(length, m_tensor.count() - number * length));
    decode(ChunkBuffer().read(m_tensor, number * length, std::ssize(values)), values.data());
    return m_pages[number] = std::move(values);
}

Sample Sampler::at(const std::vector<Index>& positions) try {
    constexpr Index readWhole = 1 << 14;
    const int pageBits = m_tensor.count() <= readWhole ? std::countr_zero(std::uint64_t{readWhole}) : 7;
    std::vector<float> values;
    values.reserve(positions.size());
    Index number = -1;
    const std::vector<float>* current = nullptr;
    for (const Index position : positions) {
        if (std::exchange(number, position >> pageBits) != position >> pageBits || !current)
            current = &page(number, Index{1} << pageBits);
        values.push_back((*current)[position - (number << pageBits)]);
    }
    return sampleOfValues(std::move(values));
} catch (const Error&) { // it stays unmatched, and a warning counts it
    return {};
}

Sample Sampler::under(const View& view) {
    return at(view.sourcesOf(samplePositions(countOf(*view.shapeAfter(m_tensor.shape()))), m_tensor.shape()));
}

double distanceUnder(const View& view, const Tensor& baseline, const Tensor& target) {
    if (!view.fits(baseline.shape(), target.shape()))
        return unknownDistance;
    return distanceBetween(Sampler(baseline).under(view.isOfBaseline ? view : View()),
                           Sampler(target).under(view.isOfBaseline ? View() : view));
}

} // namespace ts
