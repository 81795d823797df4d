#pragma once

// The Backend's calls on the GPU. Each returns nothing if it met values that only the host's long doubles can take.

#include "gpu/host/Residents.h"

namespace ts::gpu {

std::optional<DiffSums> diffOnGpu(Pipeline& pipeline, const Tensor& baseline, const Tensor& target,
                                  const DiffSettings& settings, const Control& control);
std::optional<ScanResult> scanOnGpu(Pipeline& pipeline, Residents& residents, const ScanRequest& request,
                                    const Control& control);
std::optional<RotationSums> rotationSumsOnGpu(Pipeline& pipeline, const Tensor& rows, const Rotation& rotation,
                                              const RotationQuery& query, const Control& control);
void rotateRowsOnGpu(Pipeline& pipeline, const Rotation& rotation, Values rows, std::byte* out);

/// Throws a CudaError unless each call gives what the plain loops give for a small sample.
void checkKnownAnswers(const Backend& backend);

} // namespace ts::gpu
