#include "core/pairing/SampleIndex.h"

#include "core/base/SplitMix.h"

#include <algorithm>
#include <bit>

namespace ts {

// With a bit more for each doubling of the items, a key has the same few items by chance.
SampleIndex::SampleIndex(std::vector<Item> items)
    : m_items(std::move(items)), m_bandWidth(std::max<std::size_t>(10, std::bit_width(m_items.size()))) {
    for (std::size_t place = 0; place < m_items.size(); ++place)
        for (const std::uint64_t key : keysOf(*m_items[place].sample, m_items[place].count))
            m_filed.emplace_back(key, place);
    std::ranges::sort(m_filed);
}

std::vector<std::uint64_t> SampleIndex::keysOf(const Sample& sample, Index count) const {
    std::vector<std::uint64_t> keys(sample.values.size() / m_bandWidth);
    for (std::size_t band = 0; band < keys.size(); ++band) {
        std::uint64_t bits = band;
        for (std::size_t bit = 0; bit < m_bandWidth; ++bit)
            bits = 2 * bits + (sample.signs[bit * keys.size() + band] ? 1 : 0);
        keys[band] = splitMix(splitMix(0, count), bits);
    }
    return keys;
}

std::vector<std::pair<std::size_t, double>> SampleIndex::near(const Sample& sample, Index count) const {
    // A key that so many share tells none of them apart.
    constexpr std::size_t mostAlike = 256;
    std::vector<std::size_t> places;
    for (const std::uint64_t key : keysOf(sample, count)) {
        const auto alike = std::ranges::equal_range(m_filed, key, {}, &decltype(m_filed)::value_type::first);
        if (alike.size() <= mostAlike)
            for (const auto& [_, place] : alike)
                if (3 * (m_items[place].sample->signs ^ sample.signs).count() <= sample.values.size())
                    places.push_back(place);
    }
    std::ranges::sort(places);
    places.erase(std::ranges::unique(places).begin(), places.end());
    std::vector<std::pair<std::size_t, double>> found;
    for (const std::size_t place : places)
        if (const double distance = distanceBetween(*m_items[place].sample, sample);
            distance < reach && m_items[place].count == count)
            found.emplace_back(m_items[place].id, distance);
    return found;
}

} // namespace ts
