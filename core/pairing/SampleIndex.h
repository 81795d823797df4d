#pragma once

#include "core/pairing/Sample.h"

namespace ts {

/// Finds the samples that are near another without looking at the rest. Near samples agree in nearly all their signs,
/// so each is filed under every band of a dozen signs, and one of those is almost surely the same.
class SampleIndex {
public:
    /// What lies further apart is never a pair, nor a rival of one.
    static constexpr double reach = 0.6;

    struct Item {
        std::size_t id = 0;
        /// The tensor's number of elements.
        Index count = 0;
        /// It must outlive the index.
        const Sample* sample = nullptr;
    };

    explicit SampleIndex(std::vector<Item> items);

    /// The ids of those within reach, with their distances.
    std::vector<std::pair<std::size_t, double>> near(const Sample& sample, Index count) const;

private:
    std::vector<std::uint64_t> keysOf(const Sample& sample, Index count) const;

    std::vector<Item> m_items;
    std::size_t m_bandWidth;
    /// A key and the place of an item, sorted.
    std::vector<std::pair<std::uint64_t, std::size_t>> m_filed;
};

} // namespace ts
