#pragma once

#include "core/compute/Backend.h"
#include "core/compute/Kernels.h"

namespace ts {

/// The kernels for the best vector instructions that this CPU has.
const Kernels& bestKernels();

/// The kernels of every vector target that was built and that this CPU can run, best first.
std::vector<const Kernels*> allVectorKernels();

/// The best kernels on all cores.
BackendPtr cpuBackend();

} // namespace ts
