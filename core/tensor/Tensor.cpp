#include "core/tensor/Tensor.h"

#include <algorithm>

namespace ts {
namespace {

class Reshaped final : public Tensor {
public:
    Reshaped(TensorPtr source, const Shape& shape) : Tensor(source->type(), shape), m_source(std::move(source)) {}
    std::string_view dtypeName() const override { return m_source->dtypeName(); }
    bool isScattered() const override { return m_source->isScattered(); }
    TensorPtr inFileOrder() const override { return m_source->inFileOrder(); }
    const Tensor& unshaped() const override { return m_source->unshaped(); }
    void readRange(Index first, Index count, std::byte* out) const override { m_source->readRange(first, count, out); }

    void readBox(const Box& box, std::byte* out) const override {
        if (box.count() == 0 || squeezed(shape()) != squeezed(m_source->shape()))
            return Tensor::readBox(box, out);
        // Only dimensions of size 1 differ, so it is a box of the source too.
        Box inSource = Box::whole(m_source->shape());
        std::size_t axis = 0;
        for (std::size_t sourceAxis = 0; sourceAxis < inSource.extent.size(); ++sourceAxis) {
            if (inSource.extent[sourceAxis] == 1)
                continue;
            while (shape()[axis] == 1)
                ++axis;
            inSource.start[sourceAxis] = box.start[axis];
            inSource.extent[sourceAxis] = box.extent[axis++];
        }
        m_source->readBox(inSource, out);
    }

private:
    TensorPtr m_source;
};

class Concatenated final : public Tensor {
public:
    Concatenated(std::vector<TensorPtr> parts, const Shape& shape)
        : Tensor(parts.front()->type(), shape), m_parts(std::move(parts)) {}

    std::string_view dtypeName() const override { return m_parts.front()->dtypeName(); }

    void readRange(Index first, Index count, std::byte* out) const override {
        for (const TensorPtr& part : m_parts) {
            if (const Index length = std::min(count, part->count() - first); length > 0) {
                part->readRange(first, length, out);
                out += length * sizeOf(type());
                count -= length;
            }
            first = std::max<Index>(first - part->count(), 0);
        }
    }

private:
    std::vector<TensorPtr> m_parts;
};

std::vector<Wide> decoded(const std::vector<std::byte>& stored, DType type) {
    std::vector<Wide> values(stored.size() / sizeOf(type));
    decode({stored.data(), type, values.size()}, values.data());
    return values;
}

} // namespace

void Tensor::readRange(Index first, Index count, std::byte* out) const {
    forEachBoxOfRange(m_shape, first, count, [&](const Box& box) {
        readBox(box, out);
        out += box.count() * sizeOf(m_type);
    });
}

void Tensor::readBox(const Box& box, std::byte* out) const {
    forEachRunOfBox(m_shape, box, [&](Index first, Index count) {
        readRange(first, count, out);
        out += count * sizeOf(m_type);
    });
}

std::vector<Wide> Tensor::valuesIn(Index first, Index count) const {
    std::vector<std::byte> stored(count * sizeOf(m_type));
    if (count > 0)
        readRange(first, count, stored.data());
    return decoded(stored, m_type);
}

std::vector<Wide> Tensor::valuesIn(const Box& box) const {
    std::vector<std::byte> stored(box.count() * sizeOf(m_type));
    if (!stored.empty())
        readBox(box, stored.data());
    return decoded(stored, m_type);
}

TensorPtr reshaped(const TensorPtr& tensor, const Shape& shape) {
    return tensor->shape() == shape ? tensor : std::make_shared<Reshaped>(tensor, shape);
}

TensorPtr concatenated(std::vector<TensorPtr> parts, const Shape& shape) {
    return std::make_shared<Concatenated>(std::move(parts), shape);
}

} // namespace ts
