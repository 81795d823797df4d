#pragma once

#include "app/gui/plots/Picture.h"
#include "core/compare/Comparison.h"

namespace ts::gui {

/// rel_diff by pair and token, at most this large; nothing if no row has it.
std::optional<Picture> perTokenPicture(const std::vector<PairRow>& rows, QSize most = {1300, 20'000});

/// Writes a figure for each row that is measured or whose shapes differ, and the picture above. It takes a file for
/// each row and then one for the tokens, or else one SVG or PDF for all. Throws an Error.
void writeFigures(const Comparison& comparison, const std::vector<Destination>& files, const Backend& backend,
                  const Control& control = {});

} // namespace ts::gui
