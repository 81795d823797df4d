#pragma once

#include "core/base/OutputFile.h"
#include "core/rotate/RotationStudy.h"

namespace ts {

/// A lazy tensor of the rotated rows, laid out as rowsAlong() lays out the original.
TensorPtr rotatedRows(const RotationStudy& study, BackendPtr backend);

/// The same in the layout of the input.
TensorPtr rotatedTensor(const RotationStudy& study, BackendPtr backend);

struct RotatedValues {
    /// In the row-major order of the input's shape.
    std::vector<double> first;
    /// A weighted sum that depends on every element and its place.
    double checksum = 0;
};

/// One pass over the result, which keeps its first `count` values and, given a file, writes it all there as npy: f64
/// for f64 input, otherwise f32. It commits the file.
RotatedValues collectRotated(const RotationStudy& study, Index count, OutputFile* file, const BackendPtr& backend,
                             const Control& control = {});

} // namespace ts
