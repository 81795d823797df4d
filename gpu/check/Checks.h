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

/// The names of the build's kernels.
struct KernelCount {
    std::vector<std::string> run;
    std::vector<std::string> notRun;
};

/// By whether they have run since the last call.
KernelCount countKernels();

} // namespace ts::gpu
