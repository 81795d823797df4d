#pragma once

#include "core/tensor/Tensor.h"

#include <array>

namespace ts {

/// The elements of one piece of parallel work.
inline constexpr Index pieceElements = Index{1} << 20;

/// How many elements to read at a time: few enough to stay in the L2 cache, unless small reads are slow.
inline Index readElements(const Tensor& first, const Tensor* second = nullptr) {
    return first.isScattered() || (second && second->isScattered()) ? pieceElements : Index{1} << 16;
}

/// Memory that a thread reads chunks into. What a read returns is valid until the next.
class ChunkBuffer {
public:
    Values read(const Tensor& tensor, Index first, Index count) {
        tensor.readRange(first, count, reserve(tensor.type(), count));
        return {start(), tensor.type(), static_cast<std::size_t>(count)};
    }

    Values read(const Tensor& tensor, const Box& box) {
        tensor.readBox(box, reserve(tensor.type(), box.count()));
        return {start(), tensor.type(), static_cast<std::size_t>(box.count())};
    }

    std::byte* reserve(DType type, Index count) {
        m_lines.resize(std::max(m_lines.size(), count * sizeOf(type) / sizeof(CacheLine) + 1));
        return start();
    }

private:
    struct alignas(64) CacheLine {
        std::array<std::byte, 64> bytes;
    };

    std::byte* start() { return reinterpret_cast<std::byte*>(m_lines.data()); }

    std::vector<CacheLine> m_lines;
};

} // namespace ts
