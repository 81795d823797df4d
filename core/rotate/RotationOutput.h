#pragma once

#include "core/rotate/RotatedValues.h"
#include "core/tables/Table.h"

namespace ts {

using RankedTensors = std::shared_ptr<const std::vector<RankedTensor>>;

/// One line for each tensor. The table keeps them alive.
Table rankingTable(const RankedTensors& tensors);
/// Those that were rotated: by gain, largest first and those with none last, then by name.
std::vector<std::size_t> rankedRows(const std::vector<RankedTensor>& tensors);
/// A warning about those that could not be rotated, if there are any.
std::vector<Problem> rankingWarnings(const std::vector<RankedTensor>& tensors, const std::string& file);

/// A figure of a tensor before and after, for people.
struct FigureLine {
    std::string name;
    Look look;
    std::array<Cell, 2> cells;
};
std::vector<FigureLine> figureLines(const RotationStudy& study);
/// "3 blocks of 12 × 64", with the padding and signs if there are any.
std::string planText(const RotationPlan& plan);
/// "Rotation gains 12.7 dB at int4, one scale a row"; empty without a quantiser.
std::string gainText(const RotationStudy& study);

/// The first values and the checksum, in a line.
std::string valuesText(const RotatedValues& values);

std::string rotationJson(const RotationStudy& study, const std::optional<RotatedValues>& values,
                         const std::vector<Problem>& warnings);
std::string rotationText(const RotationStudy& study, const std::optional<RotatedValues>& values);
std::string rankingJson(const std::vector<RankedTensor>& tensors, const std::vector<Problem>& warnings);

} // namespace ts
