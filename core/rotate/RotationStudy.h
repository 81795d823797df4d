#pragma once

#include "core/compute/Backend.h"
#include "core/dumps/Dump.h"
#include "core/rotate/Outliers.h"
#include "core/rotate/RotationOptions.h"

namespace ts {

/// A tensor's rows along the axis of a rotation, which a GPU may keep for every pass over them.
struct RotationInput {
    TensorPtr rows;
    Lease lease;
};

/// What rotating one tensor does to it.
struct RotationStudy : PlannedRotation {
    std::string name;
    TensorPtr tensor;
    RotationOptions options;
    /// Empty in the studies of a ranking.
    RotationInput input;
    Index nonFinite = 0;
    Outliers before;
    Outliers after;

    /// In dB; nothing unless both SQNRs are finite.
    std::optional<double> gain() const;
    /// The same object each time, if it has its input.
    TensorPtr rows() const;
};

/// Streams the rows once, or twice if the quantiser needs the tensor's largest magnitude. Values near the ends of
/// float's range cost a further pass, in double. If `earlier` is of the same tensor and axis, its input is used again.
/// Throws an Error.
RotationStudy studyRotation(std::string name, TensorPtr tensor, const RotationOptions& options, const Backend& backend,
                            const Control& control = {}, const RotationStudy* earlier = nullptr);

/// A tensor of a dump, and what came of rotating it. Neither is set until it has been tried.
struct RankedTensor {
    std::string name;
    TensorPtr tensor;
    std::shared_ptr<const RotationStudy> study;
    std::optional<Problem> problem;
};

/// Whether it is floating or quantised, with two or more dimensions.
bool isWorthRanking(const Tensor& tensor);
/// The dump's readable tensors. Where steps or ranks repeat a name, they are added to it.
std::vector<RankedTensor> tensorsOf(const Dump& dump, std::optional<Index> step = {});
/// The one of that name, or the only one. Throws an Error that names `path` and suggests others.
RankedTensor chosenTensor(const std::vector<RankedTensor>& tensors, const std::optional<std::string>& wanted,
                          const std::string& path);

/// Studies those that are worth ranking, and keeps no channelMax. `betweenBatches` may look at the tensors.
void studyAll(std::vector<RankedTensor>& tensors, const RotationOptions& options, const Backend& backend,
              const Control& control = {}, const std::function<void()>& betweenBatches = {});

} // namespace ts
