#pragma once

#include "core/base/LruCache.h"
#include "core/compute/Backend.h"

namespace ts {

/// A matrix whose rows are rotated as they are read. A backend that keeps the rows rotates them in its own memory.
class RotatedRows final : public Tensor {
public:
    RotatedRows(TensorPtr rows, const RotationPlan& plan, BackendPtr backend)
        : Tensor(plan.resultType(), rows->shape()), m_rows(std::move(rows)), m_rotation(plan),
          m_backend(std::move(backend)) {}

    const TensorPtr& rows() const { return m_rows; }
    const Rotation& rotation() const { return m_rotation; }

    bool isScattered() const override { return m_rows->isScattered(); }
    void readBox(const Box& box, std::byte* out) const override;

private:
    using Rows = std::vector<std::byte>;

    void rotate(Index first, Index rows, std::byte* out) const;
    std::shared_ptr<const Rows> wholeRows(Index first, Index rows) const;

    TensorPtr m_rows;
    Rotation m_rotation;
    BackendPtr m_backend;
    mutable LruCache<std::pair<Index, Index>, Rows> m_recent{4};
};

} // namespace ts
