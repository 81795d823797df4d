#pragma once

// Tensors that another library, such as PyTorch, holds on a GPU.

#include "gpu/Cuda.h"

namespace ts::gpu {

/// Kernels take its values where they lie, and the host reads what it needs of them over the bus.
class DeviceTensor : public Tensor {
public:
    using Tensor::Tensor;

    virtual int ordinal() const = 0;
    /// Waits for the work that is queued on its GPU's legacy default stream, and gives its row-major values.
    virtual const std::byte* readyValues() const = 0;
    /// That of its own GPU. Throws a CudaError.
    virtual BackendPtr backend(const CudaOptions& options) const = 0;
};

inline const DeviceTensor* deviceTensorOf(const Tensor& tensor) {
    return dynamic_cast<const DeviceTensor*>(&tensor.unshaped());
}

/// A DeviceTensor over row-major values, which `owner` keeps there; or null if that GPU cannot be used. A thread that
/// reads it, or works on it, is left with that GPU as its current one.
TensorPtr lentTensor(DType type, Shape shape, const void* values, int ordinal, std::shared_ptr<const void> owner);

/// As cudaBackend(), for a process that uses several GPUs. Each has one backend, made with the first call's options.
BackendPtr sharedBackend(const CudaOptions& options);

} // namespace ts::gpu
