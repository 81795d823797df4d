#include "core/quantised/Scaled.h"

#include "core/base/Error.h"
#include "core/compute/Chunks.h"
#include "core/cpu/CpuBackend.h"

#include <algorithm>
#include <numeric>

namespace ts::quantised {
namespace {

std::vector<float> floatsAs(DType type, const Tensor& tensor, const Box& box) {
    std::vector<float> floats(box.count());
    ChunkBuffer buffer;
    if (!floats.empty())
        decode({buffer.read(tensor, box).data, type, floats.size()}, floats.data());
    return floats;
}

class Scaled final : public Tensor {
public:
    explicit Scaled(Scaling scaling) : Tensor(DType::F32, scaling.codes->shape()), m_how(std::move(scaling)) {}

    std::string_view dtypeName() const override { return m_how.name; }
    bool isScattered() const override { return m_how.codes->isScattered(); }
    TensorPtr inFileOrder() const override { return m_how.inFileOrder ? m_how.inFileOrder(m_how) : nullptr; }

    void readBox(const Box& box, std::byte* out) const override {
        if (box.count() == 0)
            return;
        const std::vector<std::int32_t> groups = groupsIn(box);
        const Box blocks = blocksUnder(box, !groups.empty());
        const std::vector<float> scales = scalesIn(blocks);
        const std::vector<float> zeros = zerosIn(blocks);
        const std::vector<float> biases = m_how.biases ? floatsIn(*m_how.biases, blocks) : std::vector<float>();
        // The codes are read into the last quarter of the output, and each row is copied before it is written over.
        const Index length = box.extent.back();
        const auto* codes = reinterpret_cast<const std::uint8_t*>(out) + 3 * box.count();
        m_how.codes->readBox(box, out + 3 * box.count());
        std::vector<std::uint8_t> row(length);

        CodeRun run{.codes = row.data(),
                    .count = row.size(),
                    .levels = m_how.levels,
                    .type = m_how.codes->type(),
                    .groupSize = static_cast<std::size_t>(m_how.block.back()),
                    .skipped = static_cast<std::size_t>(box.start.back() % m_how.block.back()),
                    .groups = groups.empty() ? nullptr : groups.data()};
        for (Index index = 0; index < box.count() / length; ++index) {
            const Index first = firstBlockOf(index, box, blocks);
            run.scales = &scales[first];
            run.zeros = zeros.empty() ? nullptr : &zeros[first];
            run.biases = biases.empty() ? nullptr : &biases[first];
            std::copy_n(codes + index * length, length, row.begin());
            bestKernels().dequantise(run, reinterpret_cast<float*>(out) + index * length);
        }
    }

private:
    /// Empty if the blocks are neighbours.
    std::vector<std::int32_t> groupsIn(const Box& box) const {
        if (!m_how.groups)
            return {};
        std::vector<std::int32_t> groups = m_how.groupsOf(box.start.back(), box.extent.back());
        const Index size = m_how.block.back();
        for (Index column = box.start.back(); const std::int32_t group : groups) {
            if (column < group * size || column >= (group + 1) * size)
                return groups;
            ++column;
        }
        return {};
    }

    Box blocksUnder(const Box& box, bool takesWholeRows) const {
        Box blocks = box;
        for (std::size_t axis = 0; axis < box.start.size(); ++axis) {
            blocks.start[axis] /= m_how.block[axis];
            blocks.extent[axis] = divideUp(box.start[axis] + box.extent[axis], m_how.block[axis]) - blocks.start[axis];
        }
        if (takesWholeRows) {
            blocks.start.back() = 0;
            blocks.extent.back() = m_how.scales->shape().back();
        }
        return blocks;
    }

    /// Where among the blocks those of a row of the box start.
    Index firstBlockOf(Index row, const Box& box, const Box& blocks) const {
        Index first = 0;
        Index stride = blocks.extent.back();
        for (std::size_t axis = box.start.size() - 1; axis-- > 0; stride *= blocks.extent[axis]) {
            first += ((box.start[axis] + row % box.extent[axis]) / m_how.block[axis] - blocks.start[axis]) * stride;
            row /= box.extent[axis];
        }
        return first;
    }

    std::vector<float> scalesIn(const Box& blocks) const {
        const Tensor* stored = m_how.scales.get();
        std::vector<float> scales = !stored                       ? std::vector<float>(blocks.count(), 1)
                                    : stored->type() == DType::U8 ? floatsAs(DType::F8E8M0, *stored, blocks)
                                                                  : floatsIn(*stored, blocks);
        if (m_how.factor != 1 || m_how.divisor != 1)
            for (float& scale : scales)
                scale = scale * m_how.factor / m_how.divisor;
        return scales;
    }

    std::vector<float> zerosIn(const Box& blocks) const {
        if (!m_how.zeros)
            return std::vector<float>(m_how.zero == 0 ? 0 : blocks.count(), m_how.zero);
        std::vector<float> zeros = floatsIn(*m_how.zeros, blocks);
        for (float& zero : zeros)
            zero += m_how.zero;
        return zeros;
    }

    Scaling m_how;
};

} // namespace

std::vector<std::int32_t> Scaling::groupsOf(Index first, Index count) const {
    const std::vector<float> stored = groups ? floatsIn(*groups, {{first}, {count}}) : std::vector<float>();
    const Index limit = std::min<Index>(scales->shape().back(), 1 << 24);
    std::vector<std::int32_t> found(count);
    for (Index i = 0; i < count; ++i) {
        if (groups && (stored[i] < 0 || stored[i] >= static_cast<float>(limit)))
            throw Error({.file = file,
                         .cause = "its parts do not fit together: column " + std::to_string(first + i) +
                                  " is in group " + exactText(stored[i], DType::I64) + ", but there are only " +
                                  std::to_string(limit)});
        found[i] =
            groups ? static_cast<std::int32_t>(stored[i]) : static_cast<std::int32_t>((first + i) / block.back());
    }
    return found;
}

TensorPtr scaled(Scaling scaling) {
    const DType type = scaling.codes->type();
    if (scaling.levels.empty() && type != DType::U8 && type != DType::I8 && type != DType::F8E4M3Fn)
        scaling.levels = levelsOfType(type);
    return std::make_shared<Scaled>(std::move(scaling));
}

TensorPtr levelsOf(const TensorPtr& codes, std::vector<float> levels, std::string name) {
    const Shape shape = codes->shape();
    const Shape atLeastOneAxis = shape.empty() ? Shape{1} : shape;
    levels.resize(levels.size() <= 16 ? 16 : 256);
    return reshaped(scaled({.name = std::move(name),
                            .codes = reshaped(codes, atLeastOneAxis),
                            .levels = std::move(levels),
                            .block = atLeastOneAxis}),
                    shape);
}

std::vector<float> floatsIn(const Tensor& tensor, const Box& box) {
    return floatsAs(tensor.type(), tensor, box);
}

std::vector<float> levelsOfType(DType type) {
    std::array<std::uint8_t, 256> bytes{};
    std::iota(bytes.begin(), bytes.end(), 0);
    std::vector<float> levels(bytes.size());
    decode({reinterpret_cast<const std::byte*>(bytes.data()), type, bytes.size()}, levels.data());
    return levels;
}

} // namespace ts::quantised
