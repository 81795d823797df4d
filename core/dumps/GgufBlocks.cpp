#include "core/dumps/GgufBlocks.h"

#include "core/base/Error.h"

#include <algorithm>
#include <array>

namespace ts {
namespace {

using Block = const std::uint8_t*;

float halfAt(Block at) {
    return halfToFloat(load<std::uint16_t>(at));
}

int nibble(int byte, int high) {
    return (byte >> (4 * high)) & 15;
}

void decodeQ80(Block block, float* out) {
    const float scale = halfAt(block);
    for (int i = 0; i < 32; ++i)
        out[i] = scale * static_cast<float>(static_cast<std::int8_t>(block[2 + i]));
}

void decodeQ40(Block block, float* out) {
    const float scale = halfAt(block);
    for (int i = 0; i < 32; ++i)
        out[i] = scale * static_cast<float>(nibble(block[2 + i % 16], i / 16) - 8);
}

/// q4_k and q5_k: eight groups of 32, each with a 6-bit scale and minimum. q5_k has 32 bytes of fifth bits.
template <bool fiveBits> void decodeK(Block block, float* out) {
    const Block packed = block + 4;
    const Block fifths = block + 16;
    const Block nibbles = block + (fiveBits ? 48 : 16);
    for (int group = 0; group < 8; ++group) {
        const int scale = group < 4 ? packed[group] & 63 : nibble(packed[group + 4], 0) + 16 * (packed[group - 4] >> 6);
        const int least = group < 4 ? packed[group + 4] & 63 : nibble(packed[group + 4], 1) + 16 * (packed[group] >> 6);
        const float step = halfAt(block) * static_cast<float>(scale);
        const float offset = halfAt(block + 2) * static_cast<float>(least);
        for (int i = 0; i < 32; ++i) {
            const int fifth = fiveBits ? 16 * ((fifths[i] >> group) & 1) : 0;
            *out++ = step * static_cast<float>(nibble(nibbles[32 * (group / 2) + i], group % 2) + fifth) - offset;
        }
    }
}

void decodeQ6K(Block block, float* out) {
    const float scale = halfAt(block + 208);
    for (int i = 0; i < 256; ++i) {
        const int half = i / 128;
        const int within = i % 128;
        const int low = nibble(block[64 * half + within % 64], within / 64);
        const int high = (block[128 + 32 * half + within % 32] >> (2 * (within / 32))) & 3;
        out[i] = scale * static_cast<float>(static_cast<std::int8_t>(block[192 + i / 16])) *
                 static_cast<float>(low + 16 * high - 32);
    }
}

struct BlockFormat {
    std::uint32_t ggufType;
    std::string_view name;
    Index values;
    Index bytes;
    void (*decode)(Block, float*);
};

constexpr std::array<BlockFormat, 5> formats{{
    {8, "q8_0", 32, 34, decodeQ80},
    {2, "q4_0", 32, 18, decodeQ40},
    {12, "q4_k", 256, 144, decodeK<false>},
    {13, "q5_k", 256, 176, decodeK<true>},
    {14, "q6_k", 256, 210, decodeQ6K},
}};

class BlockTensor final : public Tensor {
public:
    BlockTensor(BytesPtr data, const BlockFormat& format, const Shape& shape)
        : Tensor(DType::F32, shape), m_data(std::move(data)), m_format(format) {}

    std::string_view dtypeName() const override { return m_format.name; }

    void readRange(Index first, Index count, std::byte* out) const override {
        const Index firstBlock = first / m_format.values;
        const Index blocks = divideUp(first + count, m_format.values) - firstBlock;
        const std::string stored = m_data->read(firstBlock * m_format.bytes, blocks * m_format.bytes);
        m_data->checkUnchanged();
        std::array<float, 256> values{};
        Index skipped = first % m_format.values;
        for (Index block = 0; block < blocks; ++block, skipped = 0) {
            m_format.decode(reinterpret_cast<Block>(stored.data()) + block * m_format.bytes, values.data());
            const Index length = std::min(count, m_format.values - skipped);
            std::memcpy(out, values.data() + skipped, length * sizeof(float));
            out += length * sizeof(float);
            count -= length;
        }
    }

private:
    BytesPtr m_data;
    BlockFormat m_format;
};

} // namespace

TensorPtr ggufBlockTensor(BytesPtr data, std::uint32_t ggufType, const Shape& shape, const std::string& place) {
    const auto* format = std::ranges::find(formats, ggufType, &BlockFormat::ggufType);
    if (format == formats.end())
        return nullptr;
    const std::optional<Index> count = checkedCount(shape);
    if (!count || shape.empty() || shape.back() % format->values != 0)
        throwDamaged(data->path(), place,
                     "the shape " + toText(shape) + " is not made of " + std::string(format->name) + " blocks");
    data->require(0, *count / format->values * format->bytes, place);
    return std::make_shared<BlockTensor>(std::move(data), *format, shape);
}

} // namespace ts
