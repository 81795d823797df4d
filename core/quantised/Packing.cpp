#include "core/quantised/Packing.h"

#include "core/cpu/CpuBackend.h"
#include "core/tensor/Assembled.h"

#include <cstring>
#include <numeric>

namespace ts::quantised {
namespace {

/// The shape with another extent on the axis that is `fromEnd` before its end.
Shape withExtent(Shape shape, std::size_t fromEnd, Index extent) {
    shape[shape.size() - fromEnd] = extent;
    return shape;
}

class UnpackedRows final : public Tensor {
public:
    UnpackedRows(TensorPtr packed, Index bits, Index length, bool isHighFirst)
        : Tensor(DType::U8, withExtent(packed->shape(), 1, length)), m_packed(std::move(packed)), m_bits(bits),
          m_isHighFirst(isHighFirst) {}

    bool isScattered() const override { return m_packed->isScattered(); }

    void readBox(const Box& box, std::byte* out) const override {
        if (box.count() == 0)
            return;
        // Every eighth code starts a byte.
        const Index length = box.extent.back();
        const Index skipped = box.start.back() % 8;
        const Index firstByte = box.start.back() / 8 * m_bits;
        const auto size = static_cast<Index>(sizeOf(m_packed->type()));
        Box stored = box;
        stored.start.back() = firstByte / size;
        stored.extent.back() = packedLength(box.start.back() + length, m_bits, m_packed->type()) - firstByte / size;
        std::vector<std::uint8_t> bytes(stored.count() * size);
        m_packed->readBox(stored, reinterpret_cast<std::byte*>(bytes.data()));

        std::vector<std::uint8_t> shifted(skipped > 0 ? skipped + length : 0);
        for (std::size_t row = firstByte % size; row < bytes.size();
             row += stored.extent.back() * size, out += length) {
            bestKernels().unpack({&bytes[row], static_cast<unsigned>(m_bits), m_isHighFirst}, skipped + length,
                                 skipped > 0 ? shifted.data() : reinterpret_cast<std::uint8_t*>(out));
            if (skipped > 0)
                std::memcpy(out, shifted.data() + skipped, length);
        }
    }

private:
    TensorPtr m_packed;
    Index m_bits;
    bool m_isHighFirst;
};

class UnpackedColumns final : public Tensor {
public:
    UnpackedColumns(TensorPtr words, const NibbleOrder& order)
        : Tensor(DType::U8, withExtent(words->shape(), 2, 8 * words->shape().rbegin()[1])), m_words(std::move(words)),
          m_order(order) {}

    bool isScattered() const override { return m_words->isScattered(); }

    void readBox(const Box& box, std::byte* out) const override {
        if (box.count() == 0)
            return;
        const std::size_t axis = box.extent.size() - 2;
        const Index length = box.extent.back();
        const Index end = box.start[axis] + box.extent[axis];
        Box stored = box;
        stored.start[axis] /= 8;
        stored.extent[axis] = divideUp(end, 8) - stored.start[axis];
        std::vector<std::uint32_t> words(stored.count());
        m_words->readBox(stored, reinterpret_cast<std::byte*>(words.data()));
        for (Index matrix = 0; matrix < stored.count(); matrix += stored.extent[axis] * length)
            for (Index row = box.start[axis]; row < end; ++row, out += length)
                bestKernels().pickNibbles(
                    std::span(words).subspan(matrix + (row / 8 - stored.start[axis]) * length, length),
                    4 * m_order[row % 8], reinterpret_cast<std::uint8_t*>(out));
    }

private:
    TensorPtr m_words;
    NibbleOrder m_order;
};

class BytesAsWords final : public Tensor {
public:
    explicit BytesAsWords(TensorPtr bytes)
        : Tensor(DType::U32,
                 withExtent({bytes->shape().begin(), bytes->shape().end() - 1}, 1, 4 * bytes->shape().rbegin()[1])),
          m_bytes(std::move(bytes)) {}

    bool isScattered() const override { return m_bytes->isScattered(); }

    void readBox(const Box& box, std::byte* out) const override {
        const Index first = box.start.back();
        Box stored{withExtent(box.start, 1, first / 4),
                   withExtent(box.extent, 1, divideUp(first + box.extent.back(), 4) - first / 4)};
        const Shape words = withExtent(stored.extent, 1, 4 * stored.extent.back());
        stored.start.push_back(0);
        stored.extent.push_back(16);
        if (words == box.extent)
            return m_bytes->readBox(stored, out);
        std::vector<std::byte> bytes(stored.count());
        m_bytes->readBox(stored, bytes.data());
        copyStrided(bytes.data() + first % 4 * 4, rowMajorStrides(words), out, rowMajorStrides(box.extent), box.extent,
                    4);
    }

private:
    TensorPtr m_bytes;
};

} // namespace

TensorPtr unpackedRows(TensorPtr packed, Index bits, Index length, bool isHighFirst) {
    return std::make_shared<UnpackedRows>(std::move(packed), bits, length, isHighFirst);
}

TensorPtr unpackedColumns(TensorPtr words, const NibbleOrder& order) {
    return std::make_shared<UnpackedColumns>(std::move(words), order);
}

TensorPtr asWords(TensorPtr bytes) {
    return std::make_shared<BytesAsWords>(std::move(bytes));
}

TensorPtr withLastAxesSwapped(const TensorPtr& tensor) {
    std::vector<std::size_t> order(tensor->shape().size());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order.rbegin()[0], order.rbegin()[1]);
    return permuted(tensor, order);
}

} // namespace ts::quantised
