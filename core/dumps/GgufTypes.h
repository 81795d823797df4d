#pragma once

#include "core/tensor/Shape.h"

#include <span>
#include <string_view>

namespace ts::gguf {

/// A quantised type. The values of a block are code × scale + bias, with a scale and a bias for each group of codes.
struct BlockType {
    std::uint32_t number;
    std::string_view name;
    /// Of a block.
    Index values = 0;
    Index bytes = 0;
    /// The values in a group.
    Index group = 0;
    /// Takes one block apart, and leaves the biases alone if it has none. Null for a type that is not read.
    void (*decode)(const std::uint8_t* block, std::int8_t* codes, float* scales, float* biases) = nullptr;
};

std::span<const BlockType> blockTypes();

} // namespace ts::gguf
