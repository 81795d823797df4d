#pragma once

#include "core/tensor/Tensor.h"

#include <cstring>

namespace ts::results {

/// A tensor of a copy of `values`, whose elements are of `type`.
template <class Values> TensorPtr inMemory(DType type, const Shape& shape, Values values) {
    class Held final : public Tensor {
    public:
        Held(DType ownType, const Shape& ownShape, Values held)
            : Tensor(ownType, ownShape), m_values(std::move(held)) {}
        void readRange(Index first, Index count, std::byte* out) const override {
            std::memcpy(out, m_values.data() + first, count * sizeof(m_values[0]));
        }

    private:
        Values m_values;
    };
    return std::make_shared<Held>(type, shape, std::move(values));
}

} // namespace ts::results
