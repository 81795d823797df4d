#include "core/dumps/GgufBlocks.h"

#include "core/base/Error.h"
#include "core/cpu/CpuBackend.h"
#include "core/dumps/FileIndex.h"
#include "core/dumps/GgufTypes.h"

#include <algorithm>

namespace ts {
namespace {

class BlockTensor final : public Tensor {
public:
    BlockTensor(BytesPtr data, const gguf::BlockType& type, const Shape& shape)
        : Tensor(DType::F32, shape), m_data(std::move(data)), m_type(type) {}

    std::string_view dtypeName() const override { return m_type.name; }

    void readRange(Index first, Index count, std::byte* out) const override {
        const Index firstBlock = first / m_type.values;
        const Index blocks = divideUp(first + count, m_type.values) - firstBlock;
        const auto stored = std::make_unique_for_overwrite<std::uint8_t[]>(blocks * m_type.bytes); // NOLINT(*-c-arrays)
        m_data->read(firstBlock * m_type.bytes, blocks * m_type.bytes, stored.get());
        m_data->checkUnchanged();
        if (const bool areBytes = m_type.name == "q8_0";
            (areBytes || m_type.name == "q4_0") && count == blocks * m_type.values)
            return bestKernels().dequantiseBlocks(stored.get(), blocks, areBytes, reinterpret_cast<float*>(out));
        const Index groups = m_type.values / m_type.group;
        std::vector<std::int8_t> codes(blocks * m_type.values);
        std::vector<float> scales(blocks * groups);
        std::vector<float> biases(blocks * groups, -0.0F); // adding it changes nothing, not even the sign of a zero
        for (Index block = 0; block < blocks; ++block)
            m_type.decode(&stored[block * m_type.bytes], &codes[block * m_type.values], &scales[block * groups],
                          &biases[block * groups]);
        const Index skipped = first % m_type.values;
        if (count > 0)
            bestKernels().dequantise({.codes = reinterpret_cast<const std::uint8_t*>(&codes[skipped]),
                                      .count = static_cast<std::size_t>(count),
                                      .type = DType::I8,
                                      .scales = &scales[skipped / m_type.group],
                                      .biases = &biases[skipped / m_type.group],
                                      .groupSize = static_cast<std::size_t>(m_type.group),
                                      .skipped = static_cast<std::size_t>(skipped % m_type.group)},
                                     reinterpret_cast<float*>(out));
    }

private:
    BytesPtr m_data;
    const gguf::BlockType& m_type;
};

} // namespace

TensorPtr ggufBlockTensor(BytesPtr data, std::uint32_t ggufType, const Shape& shape, const std::string& place) {
    const std::span<const gguf::BlockType> types = gguf::blockTypes();
    const auto type = std::ranges::find(types, ggufType, &gguf::BlockType::number);
    if (type == types.end() || !type->decode)
        throw Unsupported("the GGUF type " +
                          (type == types.end() ? std::to_string(ggufType) : std::string(type->name)) +
                          " is not supported");
    const std::optional<Index> count = checkedCount(shape);
    if (!count || shape.empty() || shape.back() % type->values != 0)
        throwDamaged(data->path(), place,
                     "the shape " + toText(shape) + " is not made of " + std::string(type->name) + " blocks");
    data->require(0, *count / type->values * type->bytes, place);
    return std::make_shared<BlockTensor>(std::move(data), *type, shape);
}

} // namespace ts
