#pragma once

#include "core/logs/Origin.h"
#include "core/logs/Run.h"

namespace ts::logs {

/// Turns the steps as they were written into true ones. Steps that start over in each epoch run on, and a row with no
/// step of its own, or with an evaluation's own count of batches, takes the last step of the training.
void findTrueSteps(std::vector<Stamp>& stamps, const Origins& origins, const std::vector<Series>& series);

} // namespace ts::logs
