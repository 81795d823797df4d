// What stands for the CUDA backend in a build without the toolkit.
#include "gpu/Lent.h"

namespace ts::gpu {

bool isCudaBuilt() {
    return false;
}

std::vector<GpuInfo> listGpus() {
    throw NoGpu("this build has no CUDA backend");
}

BackendPtr cudaBackend(const CudaOptions&) {
    throw NoGpu("this build has no CUDA backend");
}

BackendPtr sharedBackend(const CudaOptions& options) {
    return cudaBackend(options);
}

TensorPtr lentTensor(DType, Shape, const void*, int, std::shared_ptr<const void>) { // NOLINT(performance-*)
    return nullptr;
}

} // namespace ts::gpu
