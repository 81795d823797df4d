#pragma once

#include "gpu/Cuda.h"

namespace ts::gpu {

/// A comparison of the CUDA backend with the plain loops, which runs on a real GPU and on the emulated one.
struct Check {
    const char* name;
    /// Returns the first disagreement, or nothing. Throws a CudaError.
    std::string (*run)(const CudaOptions& options);
};

const std::vector<Check>& allChecks();

struct KernelCount {
    std::size_t all = 0;
    /// In this process so far.
    std::vector<std::string> notRun;
};

KernelCount countKernels();

} // namespace ts::gpu
