#pragma once

// What the host code and every kernel share. A function that launches a kernel queues it and returns; it throws a
// CudaError if the launch is refused.

#include "core/compute/Moments.h"
#include "core/compute/Stats.h"
#include "core/tensor/DType.h"

#include <cuda_runtime.h>

#include <atomic>

namespace ts::gpu {

/// The type of CUDA's 64-bit atomics.
using Counter = unsigned long long;

/// The neighbours that a thread takes at once: 16 bytes of f16 or bf16.
inline constexpr int packSize = 8;

void check(cudaError_t status, const char* action);

struct Queue {
    cudaStream_t stream = nullptr;
    /// A kernel that reduces has at most this many blocks, each of which merges into its own element of `partials`.
    int blocks = 1;
    /// The most dynamic shared memory that a block may ask for.
    std::size_t sharedBytes = 0;
};

/// Fewer than 2^31 elements in device memory, in their stored dtype. Streaming kernels need them aligned to 16 bytes.
/// No kernel reads past the last.
struct DeviceValues {
    const void* data = nullptr;
    DType type = DType::F32;
    Index count = 0;
};

/// The arithmetic of a kernel's inner loop. Most GPUs run double at 1/32 or 1/64 of the rate of float, so it is kept
/// for the dtypes that need it, and for a second try at values that float could not take.
enum class Precision { Single, Double };

inline Precision precisionFor(DType x, DType y = DType::F32) {
    return fitsFloat(x) && fitsFloat(y) ? Precision::Single : Precision::Double;
}

/// Each kernel of the build has one, so that the checks can tell whether they have run them all.
struct KernelUse {
    explicit KernelUse(const char* signature) noexcept : name(signature), next(first) { first = this; }

    static inline KernelUse* first = nullptr;
    /// As typeid gives it.
    const char* name;
    KernelUse* next;
    std::atomic<bool> hasRun = false;
};

/// Whether a finite magnitude's fourth power is safe in a double.
TS_PORTABLE inline bool isTame(double magnitude) {
    return magnitude == 0 || (magnitude >= 1e-70 && magnitude <= 1e70);
}

/// Moments whose mean counts from one of the values, and so keeps its digits when it dwarfs their spread.
struct Spread {
    double pivot = 0;
    Moments<double> moments;

    TS_PORTABLE void merge(Spread other) {
        if (moments.count == 0)
            pivot = other.pivot;
        other.moments.mean += other.pivot - pivot;
        moments.merge(other.moments);
    }

    Moments<Wide> absolute() const {
        Moments<Wide> result = moments.as<Wide>();
        result.mean += pivot;
        return result;
    }
};

} // namespace ts::gpu
