#pragma once

#include <cstdint>

namespace ts {

/// The `index`th number of the splitmix64 sequence that starts at `seed`: the same on every machine and library.
constexpr std::uint64_t splitMix(std::uint64_t seed, std::uint64_t index) {
    std::uint64_t z = seed + (index + 1) * 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EB;
    return z ^ (z >> 31U);
}

} // namespace ts
