// What stands for the CUDA backend in a build without the toolkit.
#include "gpu/Cuda.h"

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

} // namespace ts::gpu
