#pragma once

// The Backend's calls on the GPU. Those with an optional result give nothing if they met values that their precision
// cannot take.

#include "gpu/host/Pipeline.h"

namespace ts::gpu {

std::optional<DiffSums> diffOnGpu(Pipeline& pipeline, const Input& baseline, const Input& target,
                                  const DiffSettings& settings, const Control& control);
bool fitsScanKernel(const ScanRequest& request);
/// Of a lone tensor, both inputs are the same.
std::optional<ScanResult> scanOnGpu(Pipeline& pipeline, const std::array<Input, 2>& inputs, const ScanRequest& request,
                                    Precision precision, const Control& control);
std::optional<RotationSums> rotationSumsOnGpu(Pipeline& pipeline, const Input& rows, const Rotation& rotation,
                                              const RotationQuery& query, const Control& control);
/// `kind` says where `out` is.
void rotateOnGpu(Pipeline& pipeline, const Rotation& rotation, const Input& rows, Index first, Index count,
                 std::byte* out, cudaMemcpyKind kind, const Control& control);

inline constexpr const char* wrongAnswer = "the GPU gave a wrong answer in its known-answer check";
/// Throws a CudaError unless each call gives what the plain loops give for a small sample.
void checkKnownAnswers(const Backend& backend);

} // namespace ts::gpu
