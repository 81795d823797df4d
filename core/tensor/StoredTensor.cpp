#include "core/tensor/StoredTensor.h"

#include "core/base/Error.h"
#include "core/tensor/Bands.h"

#include <algorithm>
#include <numeric>

namespace ts {
namespace {

void swapBytes(std::byte* data, Index count, DType type) {
    const std::size_t part = isComplex(type) ? sizeOf(type) / 2 : sizeOf(type);
    for (std::byte* const end = data + count * sizeOf(type); data < end; data += part)
        std::reverse(data, data + part);
}

void conjugate(std::byte* data, Index count, DType type) {
    for (Index i = 1; i <= count; ++i)
        data[i * sizeOf(type) - 1] ^= std::byte{0x80};
}

void negate(std::byte* data, Index count, DType type) {
    if (isComplex(type))
        return negate(data, 2 * count, type == DType::C64 ? DType::F32 : DType::F64);
    const std::size_t size = sizeOf(type);
    const bool hasNoNegativeZero = type == DType::F8E4M3Fnuz || type == DType::F8E5M2Fnuz;
    for (std::byte* const end = data + count * size; data < end; data += size) {
        if (isInteger(type)) {
            std::uint64_t bits = 0;
            std::memcpy(&bits, data, size);
            bits = ~bits + 1;
            std::memcpy(data, &bits, size);
        } else if (!hasNoNegativeZero || (*data & std::byte{0x7F}) != std::byte{0}) {
            data[size - 1] ^= std::byte{0x80};
        }
    }
}

class StoredTensor final : public Tensor {
public:
    StoredTensor(BytesPtr storage, Layout layout)
        : Tensor(layout.type, std::move(layout.shape)), m_storage(std::move(storage)),
          m_strides(std::move(layout.strides)), m_offset(layout.offset), m_bigEndian(layout.bigEndian),
          m_negated(layout.negated), m_conjugated(layout.conjugated && isComplex(layout.type)) {
        Index rowMajor = 1;
        for (std::size_t axis = m_strides.size(); axis-- > 0; rowMajor *= shape()[axis])
            m_contiguous = m_contiguous && (shape()[axis] == 1 || m_strides[axis] == rowMajor);
        if (!m_contiguous)
            m_bands = std::make_unique<Bands>(*this, rowMajorStrides(shape())[axesInFileOrder().back()],
                                              m_storage->isCompressed());
    }

    bool isScattered() const override { return !m_contiguous; }

    TensorPtr inFileOrder() const override {
        if (m_contiguous || std::ranges::is_sorted(axesInFileOrder()))
            return nullptr;
        Layout layout{type(), {}, {}, m_offset, m_bigEndian, m_negated, m_conjugated};
        for (const std::size_t axis : axesInFileOrder()) {
            layout.shape.push_back(shape()[axis]);
            layout.strides.push_back(m_strides[axis]);
        }
        return std::make_shared<StoredTensor>(m_storage, std::move(layout));
    }

    void readRange(Index first, Index count, std::byte* out) const override {
        if (!m_contiguous) {
            m_bands->readRange(first, count, out);
            return m_storage->checkUnchanged();
        }
        m_storage->read((m_offset + first) * sizeOf(type()), count * sizeOf(type()), out);
        finish(out, count);
    }

    void readBox(const Box& box, std::byte* out) const override {
        if (box.count() == 0)
            return;
        Index origin = m_offset;
        for (std::size_t axis = 0; axis < m_strides.size(); ++axis)
            origin += box.start[axis] * m_strides[axis];
        Shape extent = box.extent;
        std::vector<std::byte> scratch;
        gather(origin, extent, rowMajorStrides(extent), out, scratch);
        finish(out, box.count());
    }

private:
    /// The last changes fastest in the file. Those along which nothing changes come first.
    std::vector<std::size_t> axesInFileOrder() const {
        std::vector<std::size_t> axes(m_strides.size());
        std::iota(axes.begin(), axes.end(), 0);
        std::ranges::stable_sort(axes, std::greater(), [this](std::size_t axis) {
            return shape()[axis] <= 1 || m_strides[axis] == 0 ? std::numeric_limits<Index>::max() : m_strides[axis];
        });
        return axes;
    }

    /// Reads the stretch of storage that holds a block if little of it is wasted, and else halves the block.
    void gather(Index origin, Shape& extent, const Shape& outStrides, std::byte* out,
                std::vector<std::byte>& scratch) const {
        constexpr Index worthOneCall = 4096;
        constexpr Index largestScratch = 1 << 20;
        const auto size = static_cast<Index>(sizeOf(type()));
        Index span = 1;
        bool inOrder = true;
        std::size_t widest = extent.size();
        for (std::size_t axis = 0; axis < extent.size(); ++axis) {
            if (extent[axis] == 1)
                continue;
            span += (extent[axis] - 1) * m_strides[axis];
            inOrder = inOrder && m_strides[axis] == outStrides[axis];
            if (widest == extent.size() || m_strides[axis] > m_strides[widest])
                widest = axis;
        }
        const Index count = countOf(extent);
        if (inOrder && span == count)
            return m_storage->read(origin * size, count * size, out);
        const Index pieces = extent[widest];
        if (span * size <= std::min(largestScratch, 2 * count * size + pieces * worthOneCall / 2)) {
            scratch.resize(std::max<std::size_t>(scratch.size(), span * size));
            m_storage->read(origin * size, span * size, scratch.data());
            return copyStrided(scratch.data(), m_strides, out, outStrides, extent, size);
        }
        const Index half = pieces / 2;
        extent[widest] = half;
        gather(origin, extent, outStrides, out, scratch);
        extent[widest] = pieces - half;
        gather(origin + half * m_strides[widest], extent, outStrides, out + half * outStrides[widest] * size, scratch);
        extent[widest] = pieces;
    }

    void finish(std::byte* data, Index count) const {
        m_storage->checkUnchanged();
        if (m_bigEndian)
            swapBytes(data, count, type());
        if (m_negated)
            negate(data, count, type());
        if (m_conjugated)
            conjugate(data, count, type());
    }

    BytesPtr m_storage;
    Shape m_strides;
    Index m_offset;
    bool m_bigEndian;
    bool m_negated;
    bool m_conjugated;
    bool m_contiguous = true;
    /// Null if it is contiguous.
    std::unique_ptr<Bands> m_bands;
};

} // namespace

TensorPtr storedTensor(BytesPtr storage, Layout layout, const std::string& place) {
    const std::optional<Index> count = checkedCount(layout.shape);
    if (!count)
        throwDamaged(storage->path(), place, "the shape " + toText(layout.shape) + " is impossible");
    if (layout.strides.empty())
        layout.strides = rowMajorStrides(layout.shape);
    if (layout.strides.size() != layout.shape.size())
        throwDamaged(storage->path(), place, "the strides do not match the shape " + toText(layout.shape));
    if (*count > 0) {
        Index last = layout.offset;
        bool possible = layout.offset >= 0;
        for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
            Index reach = 0;
            possible = possible && !__builtin_mul_overflow(layout.shape[axis] - 1, layout.strides[axis], &reach) &&
                       reach >= 0 && !__builtin_add_overflow(last, reach, &last);
        }
        if (!possible || static_cast<std::uint64_t>(last) >= storage->size() / sizeOf(layout.type))
            throwDamaged(storage->path(), place,
                         "the " + std::string(nameOf(layout.type)) + " tensor of shape " + toText(layout.shape) +
                             " runs past the " + std::to_string(storage->size()) + " bytes that hold it");
        if (*count > Index{1} << 34 && *count > last + 1)
            throw Error({.file = storage->path(),
                         .place = place,
                         .cause = "it repeats its stored values to the shape " + toText(layout.shape) +
                                  ", which has over 2^34 elements",
                         .remedy = "save it before it is expanded"});
    }
    return std::make_shared<StoredTensor>(std::move(storage), std::move(layout));
}

Shape columnMajorStrides(const Shape& shape) {
    if (!checkedCount(shape))
        return {};
    Shape strides = rowMajorStrides({shape.rbegin(), shape.rend()});
    std::ranges::reverse(strides);
    return strides;
}

} // namespace ts
