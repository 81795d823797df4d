#pragma once

#include "core/tensor/Shape.h"
#include "core/tensor/Values.h"

#include <memory>

namespace ts {

/// A lazy tensor: its values stay where they are until a part is read. Reads are thread-safe, give elements of type()
/// in logical row-major order, and throw an Error if the data is no longer there.
///
/// A subclass overrides readRange, readBox or both: the default of each is built on the other.
class Tensor {
public:
    Tensor(DType type, Shape shape) : m_type(type), m_shape(std::move(shape)), m_count(countOf(m_shape)) {}
    virtual ~Tensor() = default;

    DType type() const { return m_type; }
    const Shape& shape() const { return m_shape; }
    Index count() const { return m_count; }

    /// The dtype that users see. It differs from type()'s name for a quantised tensor, which reads as f32.
    virtual std::string_view dtypeName() const { return nameOf(m_type); }
    bool isQuantised() const { return dtypeName() != nameOf(m_type); }

    /// Whether row-major neighbours lie far apart in the file, so that few large reads are much faster than many small.
    virtual bool isScattered() const { return false; }

    /// The same values in an order and shape that are much faster to read, for work that does not care where a value
    /// is; null if there is none. It may hold memory, so keep it no longer than the work.
    virtual std::shared_ptr<const Tensor> inFileOrder() const { return nullptr; }

    /// The tensor that this one only gives another shape, or else this one.
    virtual const Tensor& unshaped() const { return *this; }

    /// Of a masked array, a bool tensor of its shape that is true at the entries without a value, which read as 0.
    virtual std::shared_ptr<const Tensor> mask() const { return nullptr; }

    virtual void readRange(Index first, Index count, std::byte* out) const;
    virtual void readBox(const Box& box, std::byte* out) const;

    /// Reads and decodes, for the few values that are shown one by one.
    std::vector<Wide> valuesIn(Index first, Index count) const;
    std::vector<Wide> valuesIn(const Box& box) const;

private:
    DType m_type;
    Shape m_shape;
    Index m_count;
};

using TensorPtr = std::shared_ptr<const Tensor>;

/// The same row-major values under another shape of equal count.
TensorPtr reshaped(const TensorPtr& tensor, const Shape& shape);

/// The row-major values of `parts`, which share a type, end to end.
TensorPtr concatenated(std::vector<TensorPtr> parts, const Shape& shape);

} // namespace ts
