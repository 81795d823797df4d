#pragma once

#include "gpu/host/Pipeline.h"

namespace ts::gpu {

/// Keeps the pair that was scanned last in device memory, so that a pan, zoom or brush sends nothing over the bus.
class Residents {
public:
    using Copies = std::array<std::shared_ptr<const Buffer>, 2>;

    /// Whole copies of the tensors, of which the second may be null; or two nulls if they are not there and
    /// either may not be uploaded or would take too much room.
    Copies hold(const std::array<TensorPtr, 2>& tensors, bool mayUpload, Pipeline& pipeline, const Control& control);

private:
    std::mutex m_mutex;
    std::array<std::weak_ptr<const Tensor>, 2> m_tensors;
    Copies m_copies;
};

} // namespace ts::gpu
