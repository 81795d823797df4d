#pragma once

// What the plots show of a comparison's rows.
#include "app/gui/plots/ErrorStrip.h"
#include "app/gui/tensorplots/PairView.h"
#include "core/anatomy/Anatomy.h"
#include "core/results/SavedResult.h"

namespace ts::gui {

Subject loneSubject(const TensorPtr& tensor, bool isTarget);
/// Any row, with its tokens. One that cannot be subtracted shows one side. `saved` is null for open dumps.
Subject rowSubject(const Roster& roster, const AnatomyPtr& anatomy, std::size_t at, const results::SavedResult* saved,
                   bool prefersTarget = false);
/// The first position that is finite on one side only, or else that of the largest difference.
std::optional<Coordinate> worstCoordinate(const PairRow& row);
/// The cells of a slice that the row's hints speak of.
std::vector<CellRect> outlinesOf(const PairRow& row, const Slice& slice);

/// A bar for each row, with the figure in `column` and, if a sound run is given, that run's too.
std::vector<StripBar> stripBars(const Roster& roster, const Column& column);
void showBars(ErrorStrip& strip, std::vector<StripBar> bars, const Roster& roster, const Column& column);

} // namespace ts::gui
