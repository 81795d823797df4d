#pragma once

#include "core/tensor/DType.h"

#include <cstdint>

namespace ts {

/// Codes of 1 to 8 bits, end to end from the lowest bit of the first byte.
struct BitStream {
    const std::uint8_t* bytes = nullptr;
    unsigned bits = 4;
    /// For 4 bits: the high half of a byte comes first.
    bool isHighFirst = false;
};

/// A run of codes of one byte each. Each stands for (its level - zero) × scale + bias, with the figures of its group.
struct CodeRun {
    const std::uint8_t* codes = nullptr;
    std::size_t count = 0;
    /// The level of each code: 16 or 256 of them. Without them, a code is its own level, as a value of `type`, which
    /// is u8, i8 or f8_e4m3fn.
    std::span<const float> levels;
    DType type = DType::U8;

    /// One for each group. Only the scales are needed.
    const float* scales = nullptr;
    const float* zeros = nullptr;
    const float* biases = nullptr;
    /// Groups are neighbours, and the first lacks `skipped` of them.
    std::size_t groupSize = 1;
    std::size_t skipped = 0;
    /// Or else this is the group of each code.
    const std::int32_t* groups = nullptr;
};

} // namespace ts
