#pragma once

#include "gpu/Cuda.h"

namespace ts::gpu {

/// What work costs on one machine, and so where it is done sooner.
struct Rates {
    /// The names of the backends that were measured.
    std::string cpu;
    std::string gpu;
    /// Loading the driver, and the known-answer check.
    double wakeSeconds = 0;
    /// What a call on the GPU takes however small its tensors are.
    double callSeconds = 0;
    /// From the host's memory to the device's.
    double uploadBytesPerSecond = 0;
    /// Elements a second for each kind of PassKind, of tensors that are in that processor's memory.
    std::array<double, 3> onCpu{};
    std::array<double, 3> onGpu{};

    /// Whether every figure is positive and finite.
    bool areUsable() const;
    /// The seconds that the GPU gains in one pass over elements that it holds already. They may be negative.
    double gainOfPass(PassKind kind, Index elements) const;
    /// A job of many tensors shares the cost of waking among them.
    bool paysToKeep(const Tensor& tensor, const Demand& demand, bool isAwake) const;
};

/// Times both backends on ever larger tensors, until a pass takes some milliseconds or has `mostElements`. It leaves
/// `wakeSeconds` to the caller. Throws a CudaError.
Rates measureRates(const Backend& cpu, const Backend& gpu, Index mostElements);

} // namespace ts::gpu
