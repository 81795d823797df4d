#pragma once

#include "core/rotate/RotationOutput.h"

namespace ts::gui {

/// The ranking as the page lists it. Names lack the start and the end that most of them share, and the relative errors
/// follow the gain.
Table shownRanking(const RankedTensors& tensors);

} // namespace ts::gui
