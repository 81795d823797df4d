#include "core/compute/Kernels.h"

namespace ts {

void Kernels::unpack(BitStream stream, std::size_t count, std::uint8_t* out) const {
    const unsigned mask = (1U << stream.bits) - 1;
    unsigned pending = 0;
    unsigned pendingBits = 0;
    for (std::size_t i = 0; i < count; ++i) {
        if (pendingBits < stream.bits) {
            const unsigned byte = *stream.bytes++;
            pending |= (stream.isHighFirst ? byte >> 4U | (byte & 15U) << 4U : byte) << pendingBits;
            pendingBits += 8;
        }
        out[i] = static_cast<std::uint8_t>(pending & mask);
        pending >>= stream.bits;
        pendingBits -= stream.bits;
    }
}

void Kernels::pickNibbles(std::span<const std::uint32_t> words, unsigned shift, std::uint8_t* out) const {
    for (const std::uint32_t word : words)
        *out++ = static_cast<std::uint8_t>(word >> shift & 15U);
}

void Kernels::dequantise(const CodeRun& run, float* out) const {
    if (run.levels.empty())
        decode({reinterpret_cast<const std::byte*>(run.codes), run.type, run.count}, out);
    for (std::size_t i = 0; i < run.count; ++i) {
        const std::size_t group = run.groups ? run.groups[i] : (i + run.skipped) / run.groupSize;
        const float level = run.levels.empty() ? out[i] : run.levels[run.codes[i]];
        const float scaled = (level - (run.zeros ? run.zeros[group] : 0)) * run.scales[group];
        out[i] = run.biases ? scaled + run.biases[group] : scaled;
    }
}

void Kernels::dequantiseBlocks(const std::uint8_t* blocks, std::size_t count, bool areBytes, float* out) const {
    for (; count > 0; --count, blocks += areBytes ? 34 : 18) {
        const float scale = halfToFloat(blocks[0] | blocks[1] << 8U);
        for (int i = 0; i < 32; ++i)
            *out++ = scale * static_cast<float>(areBytes ? static_cast<std::int8_t>(blocks[2 + i])
                                                         : (blocks[2 + i % 16] >> i / 16 * 4 & 15) - 8);
    }
}

} // namespace ts
