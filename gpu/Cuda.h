#pragma once

#include "core/compute/HostBackend.h"

namespace ts::gpu {

/// A failure of the GPU or its driver, after which the same work can be done on the CPU.
class CudaError : public Error {
public:
    explicit CudaError(const std::string& cause) : Error({.place = "CUDA", .cause = cause}) {}
};

/// There is no GPU to use, which is no fault.
class NoGpu : public CudaError {
public:
    using CudaError::CudaError;
};

struct GpuInfo {
    std::string name;
    std::uint64_t memory = 0;
    /// As in "9.0".
    std::string capability;
};

struct CudaOptions {
    /// Takes the rare call whose values a double can neither hold nor square: 64-bit integers from 2^53, and f64 beyond
    /// 1e±70.
    BackendPtr host = plainBackend();
    /// Reads the parts of a chunk into pinned memory.
    Scheduler scheduler = runSerially;
    /// A multiple of 8.
    Index chunkElements = Index{1} << 23;
    /// The share of the GPU's free memory that kept tensors may take.
    double residentShare = 0.5;
    int ordinal = 0;
    /// Makes a GPU the calling thread's. A process that only ever uses the first needs none.
    void (*select)(int ordinal) = nullptr;

    /// A lone tensor that is kept or rotated may take the room of a pair's chunks.
    Index loneChunkElements() const { return 2 * chunkElements; }
};

bool isCudaBuilt();
/// Each loads the driver, and throws NoGpu.
int countGpus();
std::vector<GpuInfo> listGpus();
/// A GPU, once it has passed a short check against the plain loops. Throws a CudaError.
BackendPtr cudaBackend(const CudaOptions& options);

} // namespace ts::gpu
